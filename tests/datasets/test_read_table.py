import numpy as np
import openpyxl
import pytest
from scipy import sparse

from patlab.datasets import read_table

ROWS = [[1.5, 20, "été"], [2.25, 31, "hiver"], [0.5, 1200, "été"], [4.0, 47, "hiver"]] * 2
X, Y = np.array([row[:2] for row in ROWS]), [row[2] for row in ROWS]
BODY = "".join(f"{a},{b},{c}\n" for a, b, c in ROWS)
CLEAN = "size,weight,season\n" + BODY


@pytest.fixture
def read(tmp_path):
    def read(content, *target, **options):
        (tmp_path / "table").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / "table", *target, **options)

    return read


def with_column(name, cells, text=CLEAN):
    return "".join(f"{cell},{line}\n" for cell, line in zip([name, *cells], text.split()))


VARIANTS = {
    "clean": CLEAN,
    "no header": BODY,
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "uneven tabs": BODY.replace(",", "\t").replace("\t31", "\t\t31"),
    "stray spaces": CLEAN.replace(",", " , ").replace("\n", " \n"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas, no header": BODY.replace(",", ";").replace(".", ","),
    "decimal commas and spaces": BODY.replace(",", " ").replace(".", ","),
    "continental thousands": CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
    "quoted thousands": CLEAN.replace("1200", '"1,200"'),
    "currency": CLEAN.replace(",1200", ",$1200"),
    "titles": "Survey of 2020\n\n# by post, mostly\n" + CLEAN,
    "a comment as wide as the table": "# measured 2020, lab A, by student-a\n" + CLEAN,
    "names in a comment": "# " + CLEAN,
    "a row commented out": CLEAN.replace("\n4.0", "\n# 9.5,9,hiver\n4.0", 1),
    "padded title": "Survey,,\n,,\n" + CLEAN,
    "units": CLEAN.replace("season\n", "season\ncm,g,\n"),
    "footer": CLEAN + "\nTotal,2596,\nSource: the survey\n",
    "blank rows": CLEAN.replace("hiver\n", "hiver\n\n,,\n"),
    "repeated header": CLEAN.replace("4.0,47,hiver\n1.5", "4.0,47,hiver\nsize,weight,season\n1.5"),
    "trailing comma": CLEAN.replace("\n", ",\n"),
    "trailing comma in the header": CLEAN.replace("season", "season,"),
    "ids": "id,size,weight,season\n"
    + "".join(f"{7 * i},{line}\n" for i, line in enumerate(BODY.split())),
    "a padded preamble": "Author:,Jane,\nYear:,2020,\n,,\n" + CLEAN,
    "statistics at the foot": CLEAN + "2.06,324.5,Mean\n1.4,540,SD\n",
    "sections": CLEAN.replace("\n1.5", "\nNorth,,\n1.5", 1).replace("\n4.0", "\nSouth,,\n4.0", 1),
    "subtotals": CLEAN.replace("47,hiver\n", "47,hiver\n8.25,1298,hiver Total\n"),
    "a column named after one of its values": CLEAN.replace("season", "hiver"),
    "single quotes": "".join(f"'{line}'\n" for line in CLEAN.split()).replace(",", "','"),
    "an index after filtering": with_column("", [3, 0, 9, 4, 17, 12, 30, 21]),
    "an index saved twice": with_column("Unnamed: 0.1", [3, 0, 9, 4, 17, 12, 30, 21]),
    "serial numbers": with_column("PatientNo", range(100, 900, 100)),
    "repeated dates": with_column("day", ["2020-01-05", "2020-01-06"] * 4),
    "continental dates": with_column("day", ["05.01.2020 10:30", "06.01.2020 9:05"] * 4),
    "excel hint": "sep=|\n" + CLEAN.replace(",", "|"),
    "old mac": CLEAN.replace("\n", "\r"),
    "one decomposed accent": CLEAN.replace("é", "e\u0301", 1),
    **{
        name: CLEAN.replace("\n", "\r\n").encode(name)
        for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
    },
    "a closing Ctrl-Z": CLEAN.encode("cp1252") + b"\x1a",
    "padded with NULs": CLEAN + "\0" * 500,
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, name):
    data = read(VARIANTS[name])
    assert data.X.tolist() == X.tolist() and data.y.tolist() == Y


def test_a_guess_at_the_encoding_is_reported_and_can_be_overruled(read):
    content = CLEAN.replace("hiver", "zimě").encode("cp1250")
    assert "read as Windows-1252" in read(content).description
    data = read(content, encoding="cp1250")
    assert data.y[1] == "zimě" and "Windows" not in data.description
    with pytest.raises(ValueError, match="not text in utf-8. Set the option `encoding`"):
        read(content, encoding="utf-8")


def test_it_says_what_it_decided(read, capsys):
    data = read(
        "id,colour,n,empty,class\n1,red,?,,+\n2,NA,3,,-\n3,None,-,,+\n4,red,-999.0,,-\n5,red,1,,\n",
        missing=[-999],
    )
    np.testing.assert_array_equal(data.X, [[1, np.nan], [np.nan, 3], [0, np.nan], [1, np.nan]])
    assert (data.y.tolist(), data.categories) == (list("+-+-"), {0: ["None", "red"]})
    said = capsys.readouterr().out
    assert said == data.description + "\n"
    for part in (
        "target is 'class'",
        "out 'id'",
        "out 'empty'",
        "Categorical: 'colour'",
        "values: 4",
        "target: 1",
    ):
        assert part in said


def test_options_settle_the_roles(read):
    text = "id,code,size,grade\n11,1,0.5,2\n12,2,0.7,2\n13,1,0.1,3\n14,3,0.9,3\n"
    assert read(text, 1).y.tolist() == read(text, "CODE").y.tolist() == [1, 2, 1, 3]
    data = read(text, -1, keep="id", categorical=["code"], drop=[2])
    assert (data.feature_names, data.categories) == (["id", "code"], {1: ["1", "2", "3"]})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a;b\n1,250;x\n2,500;y\n3,000;x\n4,125;y\n", "option `decimal`"),
        ("a;b\n1.250;x\n2.500;y\n3.000;x\n4.125;y\n", "option `decimal`"),
        ("a,b,c\nx,1.5,1\ny,2.5,2\nx,3.5,1\ny,4.5,2\n", "option `target`"),
        ("400,500,kind\n" + BODY, "option `header`"),
        (CLEAN.replace("31", "3l", 1), "line 3, '3l' in the column 'weight'"),
        (CLEAN.replace("31", "inf", 1), "no finite number"),
        (CLEAN.replace("31,", "31,5,", 1), "Line 3 has 4 cells"),
        (CLEAN + "3.5,1", "Line 10 has 2 cells"),
        (CLEAN.replace("31,", '31,"', 1) + BODY * 3, "quotation"),
        (CLEAN.replace("31,", '31,"', 1), "Line 3 opens a quotation"),
        ("k,a,b,c\n" + "x,1,2,3\ny,4,5,6\n" * 3 + "y,4", "Line 8 has 2 cells"),
        (CLEAN.replace("1.5,20", "x,x", 1), "line 2, 'x' in the column 'size'"),
        ("1,2,3\n" + "1.5,20,0\n2.5,30,1\n" * 3, "option `header`"),
        ("0,1\n" + "1.5,0\n2.5,1\n" * 3, "option `header`"),
        ("1.5,2O,7,z\n" + "1.5,20,7,x\n2.5,30,8,y\n" * 3, "option `header`"),
        ("a,b,k\n" + "1,5,2,5,x\n3,5,4,5,y\n" * 3, "has 3 where the data have 5"),
        ("a\tk\n" + "950\tx\n1.250\ty\n" * 3, "option `decimal`"),
        (with_column("p", ["25%", "0.3"] * 4), "same unit"),
        (with_column("p", ["$25", "€30"] * 4), "same unit"),
        ('{"a":1,"k":"x"}\n{"a":2,"k":"y"}\n' * 3, "JSON"),
        ("", "empty"),
        ("a\n1\n2\n", "one column"),
        (b"\x1f\x8b\x08\x00\x00 compressed", "not a table"),
        (b"PAR1\x15\x04", "Parquet"),
        (b"PK\x03\x04 cut short", "not a whole xlsx"),
        ("@relation r\n@attribute a real\n@data\n1,2\n", "not valid ARFF"),
    ],
)
def test_doubt_and_damage_are_named(read, content, cause):
    with pytest.raises(ValueError, match=cause):
        read(content)


LONG = "size,weight,season\n" + BODY * 6


@pytest.mark.parametrize(
    ("content", "remark"),
    [
        (CLEAN + "Total,2596,\n", "line 10 'Total 2596'"),
        (
            CLEAN.replace("31", "none", 1).replace("47", "#REF!", 1),
            "missing values: '#REF!', 'none'",
        ),
        (CLEAN.replace("1200", '"1,200"'), "Commas in 'weight' mark thousands"),
        (CLEAN.replace("2.25", "-999", 1), "In 'size', does -999 mean a missing value"),
        (LONG + "9,9,Insgesamt\n", "Only one row has the target 'Insgesamt'"),
        (with_column("w", [f"{50 + i % 12}kg" for i in range(48)], LONG), "cells like '50kg'"),
        (with_column("code", range(5, 500, 7), LONG), "as an id would: 'code'"),
        (with_column("k", np.arange(48) * 5 % 48, LONG), "'k': it numbers the rows"),
        (with_column("patient_id", np.arange(48) // 2, LONG), "'patient_id': it is an id"),
        (with_column("t", [*range(25), *(f"PC{i}" for i in range(23))], LONG), "Left out 't'"),
    ],
)
def test_no_choice_is_made_in_silence(read, content, remark):
    assert remark in read(content, "season").description


def test_rows_that_only_look_like_names_or_remarks_are_kept(read):
    assert read("0,1,2,x\n" + "1,0,3,x\n2,2,0,y\n" * 3, -1).X[0].tolist() == [0, 1, 2]
    assert read("a,k\n1.5,x\n2.5,y\n" + ",x\n,y\n" * 3).y.tolist() == ["x", "y"] * 4
    assert read("name,a,k\nAl,1.5,x\nBo,2.5,y\nMax,3.5,x\n", "k").X[:, 1].tolist() == [
        1.5,
        2.5,
        3.5,
    ]


@pytest.mark.parametrize(
    ("last", "is_kept"),
    [
        ("1.5,0.4,average", True),
        ("2.06,324.5,average", False),
        ("16.5,2596,Total", False),
        ("3.5,12,hiver Total", True),
    ],
)
def test_a_row_is_a_total_only_if_its_numbers_are(read, last, is_kept):
    assert read(CLEAN + last).y.tolist() == Y + [last.split(",")[-1]] * is_kept


def test_a_comment_above_the_names_is_not_the_header(read):
    assert read("# measured 2020, lab A, by hand\n" + CLEAN).feature_names == ["size", "weight"]


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("7.5,8,hiver", 8),
        ('"7.5","1,800",hiver', 1800),
        ("7.5,?, hiver ", np.nan),
        ("size,weight,season\n7.5,8,hiver", 8),
        ("North,,\n# a comment\n\n7.5,8,hiver", 8),
    ],
)
def test_the_middle_of_a_long_file_is_read_like_its_ends(read, line, value):
    data = read(CLEAN + BODY * 20 + line + "\n" + BODY * 70)
    expected = np.vstack([np.tile(X, (21, 1)), [7.5, value], np.tile(X, (70, 1))])
    np.testing.assert_array_equal(data.X, expected)
    assert data.y.tolist() == Y * 21 + ["hiver"] + Y * 70


@pytest.mark.parametrize("line", ["7.5,8", "7.5,8,9,hiver", "7.5,x,hiver", "7.5,inf,hiver"])
def test_damage_in_the_middle_of_a_long_file_is_found(read, line):
    with pytest.raises(ValueError, match="[Ll]ine 170"):
        read(CLEAN + BODY * 20 + line + "\n" + BODY * 70)


@pytest.mark.parametrize("line", ["1 2 3\n", '1  2  "a b"\n', "1,2,3\n"])
def test_the_limit_on_cells_holds_for_any_separator(read, monkeypatch, line):
    monkeypatch.setattr("patlab.datasets._tables.table.MAX_CELLS", 100)
    with pytest.raises(ValueError, match="limit of 100 cells"):
        read(line * 60)


@pytest.mark.parametrize("save", [np.save, np.savez, np.savez_compressed])
def test_a_numpy_file_is_named(tmp_path, save):
    with (tmp_path / "arrays").open("wb") as file:
        save(file, X)
    with pytest.raises(ValueError, match="NumPy"):
        read_table(tmp_path / "arrays")


def test_the_names_are_told_from_groups_and_units(read):
    data = read("body,body,time\n" + CLEAN.replace("season\n", "season\ncm,cm,-\n"))
    assert (data.feature_names, data.X.tolist()) == (["size", "weight"], X.tolist())


def test_options_are_obeyed_or_refused(read):
    data = read("a;k\n1,5;x\n-999,0;y\n2,5;x\n3,5;y\n", missing=-999, drop=None)
    np.testing.assert_array_equal(data.X[:, 0], [1.5, np.nan, 2.5, 3.5])
    data = read(with_column("zip", range(100, 148), LONG), "season", categorical="zip")
    assert len(data.categories[0]) == 48
    with pytest.raises(ValueError, match="True or False"):
        read(CLEAN, header=0)  # which to pandas means the first row
    with pytest.raises(ValueError, match="sparse"):
        read("1 1:2 2:1\n2 1:3\n", categorical="x1")


def test_an_unknown_target_and_an_oversized_file(read, tmp_path):
    with pytest.raises(ValueError, match="no column 'saison'.*'season'"):
        read(CLEAN, "saison")
    with (tmp_path / "big").open("wb") as file:
        file.truncate(51 * 2**20)
    with pytest.raises(ValueError, match="limit of 50 MB"):
        read_table(tmp_path / "big")


def test_a_workbook(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    book.active.append(["Read me first"])
    for title in ("data", "more"):
        sheet = book.create_sheet(title)
        for row in [["Survey"], [], ["size", "weight", "season"], *ROWS]:
            sheet.append([None, *row])
        book.save(path)
        if title == "data":
            assert read_table(path).X.tolist() == X.tolist()
    with pytest.raises(ValueError, match="option `sheet`"):
        read_table(path)
    assert read_table(path, sheet="more").y.tolist() == Y


def test_a_workbook_with_numbers_typed_as_text_and_a_note_in_the_margin(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    for row in [["a", "k"], ["2,5", "x", None, "check this"], *[[1.125, "x"], [0.5, "y"]] * 6]:
        book.active.append(row)
    book.save(path)
    assert read_table(path, decimal=",").X[:3].tolist() == [[2.5], [1.125], [0.5]]
    with pytest.raises(ValueError, match="no sheet 'data'"):
        read_table(path, sheet="data")


@pytest.mark.parametrize("rows", ["x,1.5,3\ny,-999,4\n", "{1 1.5,2 3}\n{0 y,1 -999,2 4}\n"])
def test_arff_as_weka_reads_it(read, rows):
    head = "@relation r\n@attribute @@class@@ {x,y}\n@attribute a integer\n"
    data = read(head + "@attribute 'due date gap' numeric\n@data\n" + rows, missing=-999)
    np.testing.assert_array_equal(sparse.csr_matrix(data.X).toarray(), [[1.5, 3], [np.nan, 4]])
    assert (data.feature_names, data.y.tolist()) == (["a", "due date gap"], ["x", "y"])


@pytest.mark.parametrize(
    "rows",
    [
        "1.5,'5% up' % the first\n2,down\n",
        "1.5\t'5% up'\n2 \t down\n",
        "1.5,'5% up',{5}\n2,down, {0.5} % a light one\n",
        "{0 1.5}, {5}\n{0\t2, 1 down} % sparse\n",
    ],
)
def test_arff_with_comments_tabs_and_weights(read, rows):
    head = "@relation r\n@attribute a real % in cm\n@attribute k {'5% up',down} % class\n@data\n"
    data = read(head + rows)
    assert sparse.csr_matrix(data.X).toarray().tolist() == [[1.5], [2]]
    assert data.y.tolist() == ["5% up", "down"]
    assert ("weight" in data.description) == ("{5}" in rows)


def test_libsvm_labels_with_an_exponent(read):
    data = read("1.0e+00 1:0.5\n-1.0e+00 2:1\n")
    assert (data.X.toarray().tolist(), data.y.tolist()) == ([[0.5, 0], [0, 1]], [1, -1])


def test_arff_and_libsvm(read):
    head = "% note\n@RELATION r\n@ATTRIBUTE\t'a b'\treal\n"
    head += "@attribute c {u, v}\n@attribute k {no,yes}\n@DATA\n"
    dense, thin = read(head + "1.5,v,no\n?,u,yes\n"), read(head + "{0 1.5, 1 v}\n{0 ?, 2 yes}\n")
    assert sparse.isspmatrix_csr(thin.X)
    for data, values in [(dense, dense.X), (thin, thin.X.toarray())]:
        np.testing.assert_array_equal(values, [[1.5, 1], [np.nan, 0]])
        assert (data.y.tolist(), data.categories) == (["no", "yes"], {1: ["u", "v"]})
    data = read("+1 1:0.5 3:2 \r\n-1 2:1\r\n\r\n")
    assert (data.X.toarray().tolist(), data.y.tolist()) == ([[0.5, 0, 2], [0, 1, 0]], [1, -1])


@pytest.mark.parametrize(
    ("file", "shape", "classes", "missing", "target"),
    [
        ("iris.data", (150, 4), 3, 0, "column 4"),
        ("wine.data", (178, 13), 3, 0, "column 0"),
        ("breast-cancer-wisconsin.data", (699, 9), 2, 16, "column 10"),
        ("winequality-red.csv", (1599, 11), 6, 0, "quality"),
        ("seeds_dataset.txt", (210, 7), 3, 0, "column 7"),
        ("data.csv", (569, 30), 2, 0, "diagnosis"),
        ("penguins.csv", (344, 7), 3, 19, "species"),
        ("weather.nominal.arff", (14, 4), 2, 0, "play"),
        ("oh5.wc.arff", (918, 3012), 10, 0, "class"),
        ("heart_scale", (270, 13), 2, 0, "label"),
        ("Raisin_Dataset.xlsx", (900, 7), 2, 0, "Class"),
    ],
)
def test_real_files_need_no_options(public_data, file, shape, classes, missing, target):
    data = read_table(public_data / "tables" / file)
    values = data.X.data if sparse.issparse(data.X) else data.X
    assert (data.X.shape, len(set(data.y)), np.isnan(values).sum()) == (shape, classes, missing)
    assert f"The target is {target!r}" in data.description
