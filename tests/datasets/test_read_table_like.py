"""Labels, groups, and new patterns that are read like a training table."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from patlab.datasets import Dataset, read_table

TRAIN = "id,size,colour,kind\n1,1.5,red,+1\n2,2.5,blue,-1\n3,-999,green,+1\n4,4.5,red,-1\n"


@pytest.fixture
def write(tmp_path):
    def write(text, name="table"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.fixture
def train(write):
    return pickle.loads(pickle.dumps(read_table(write(TRAIN), "kind", missing=-999)))


@pytest.mark.parametrize(
    "text",
    [
        "size,colour\n7.5,red\n-999,green\n",
        "New cases\nColour;note;SIZE\nred;a;7,5\ngreen;b;\n",
        "colour,size,kind\nred,7.5,?\ngreen,,-1\n",
        "colour,size,id\nred,7.5,\ngreen,,\n",
        "@relation r\n@attribute colour {red,green}\n@attribute size real\n@data\nred,7.5\ngreen,?",
    ],
)
def test_new_patterns_get_the_training_columns_and_codes(write, train, text):
    new = read_table(write(text), like=train)
    assert_array_equal(new.X, [[7.5, 2], [np.nan, 1]])
    assert (new.y, new.feature_names) == (None, ["size", "colour"])
    assert new.categories == {1: ["blue", "green", "red"]}


def test_one_new_pattern_with_its_label_and_an_unseen_category(write, train):
    new = read_table(write("kind,colour,size\n-1,pink,3\n"), like=train)
    assert_array_equal(new.X, [[3, np.nan]])
    assert new.y.tolist() == [-1] and "read as missing: 'pink'" in new.description


@pytest.mark.parametrize(
    ("text", "cause"),
    [("size,kind\n1,1\n2,1\n", "lacks 'colour'"), ("size,colour\nbig,red\n", "line 2, 'big'")],
)
def test_new_patterns_that_do_not_fit(write, train, text, cause):
    with pytest.raises(ValueError, match=cause):
        read_table(write(text), like=train)


def test_new_patterns_keep_their_places_however_empty(write, train):
    new = read_table(write("id,size,colour\np1,,\n,,\n,,red\np4,2,blue\np5,,\n,,\n"), like=train)
    assert_array_equal(np.nan_to_num(new.X, nan=-1), [[-1, -1]] * 2 + [[-1, 2], [2, 0], [-1, -1]])
    assert "line 7" in new.description


def test_new_patterns_with_one_feature(write):
    train = read_table(write("petal length,kind\n1.5,a\n2.5,b\n"), "kind")
    new = read_table(write("petal length\n3.5\n\n4.5\n"), like=train)
    assert_array_equal(new.X, [[3.5], [np.nan], [4.5]])


def test_columns_without_names_are_matched_by_position(write):
    train = read_table(write("a,1.5,7\nb,2.5,8\n" * 2), 0)
    for text in ("3.5,9\n", "b,3.5,9\n"):
        assert read_table(write(text), like=train).X.tolist() == [[3.5, 9]]
    with pytest.raises(ValueError, match="by position"):
        read_table(write("1,2,3,4\n"), like=train)


def test_sparse_patterns_keep_their_columns(write):
    train = read_table(write("+1 0:1 2:3\n-1 1:2\n"))
    assert train.spellings == {1: "+1", -1: "-1"}
    for text in ("1 1:5\n", "1:5\n", "1:5 7:1\n"):
        assert read_table(write(text), like=train).X.toarray().tolist() == [[0, 5, 0]]


def test_a_dataset_pickled_without_the_later_fields(write):
    old = Dataset.__new__(Dataset)
    vars(old).update(X=np.eye(2), y=None, feature_names=["a", "b"], description="", categories={})
    old = pickle.loads(pickle.dumps(old))
    assert old.groups is None
    assert read_table(write("b,a\n1,2\n"), like=old).X.tolist() == [[2, 1]]


@pytest.mark.parametrize("patterns", ["1 2 \n3 4 \n5 7 \n", "1:1 2:2\n1:3 2:4\n1:5 2:7\n"])
@pytest.mark.parametrize("labels", ["1\n-1\n1\n", "kind\n1\n-1\n1", "id,kind\n7,1\n8,-1\n9,1\n"])
def test_labels_in_a_file_of_their_own(write, patterns, labels):
    data = read_table(write(patterns), labels=write(labels, "labels"))
    assert (data.X.shape, data.X.sum(), data.y.tolist()) == ((3, 2), 22, [1, -1, 1])


@pytest.mark.parametrize(
    ("labels", "cause"),
    [("a\nb\n", "2 labels for 4 patterns"), ("id,k\n2,a\n1,b\n3,a\n4,b\n", "'id' differs")],
)
def test_labels_that_do_not_fit_the_patterns(write, labels, cause):
    with pytest.raises(ValueError, match=cause):
        read_table(write(TRAIN), labels=write(labels, "labels"))


def test_groups_are_no_feature_and_follow_their_rows(write):
    data = read_table(write("who,x,y\n07,1.5,a\n7,2.5,\n,3.5,b\n07,4.5,b\n"), groups="who")
    assert (data.feature_names, data.groups.tolist()) == (["x"], ["07", "(row 3)", "07"])


@pytest.mark.parametrize(
    ("labels", "y", "remark"),
    [
        (["1.1", "1.10", "1.2"], ["1.1", "1.10", "1.2"], "kept apart"),
        (["010", "10", "20"], ["010", "10", "20"], "kept apart"),
        (["1", "1.0", "2"], [1, 1, 2], "merged"),
    ],
)
def test_labels_that_are_equal_as_numbers(write, labels, y, remark):
    data = read_table(write("x,label\n" + "".join(f"0.5,{label}\n" for label in labels * 2)))
    assert data.y.tolist() == y * 2 and remark in data.description
    assert data.spellings[y[0]] == labels[0]
