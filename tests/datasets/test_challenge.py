import io
import json
import socket
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import arff
import numpy as np
import pytest
from scipy import sparse

from patlab.datasets import load_challenge, make_madelon
from patlab.datasets._challenge import download
from patlab.datasets._challenge.tasks import TASKS

ROWS, WIDTH = (8, 4), 6
LABELS = np.resize([1, -1, -1, -1], sum(ROWS))
ARCHIVE = "/uci/171/madelon.zip"


def point_at(monkeypatch, port):
    monkeypatch.setattr(download, "UCI", f"http://127.0.0.1:{port}/uci")
    monkeypatch.setattr(download, "OPENML", f"http://127.0.0.1:{port}/openml")


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path):
    """Every test starts with an empty cache, and with addresses that lead to a closed port."""
    monkeypatch.setenv("PATLAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("PATLAB_DATA", raising=False)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        point_at(monkeypatch, closed.getsockname()[1])
        yield


@pytest.fixture
def server(monkeypatch, offline):
    """Serves `pages`, notes the `requests`, and sends `short` bytes fewer than it promised."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            site.requests.append(self.path)
            if self.path not in site.pages:
                return self.send_error(404)
            page = site.pages[self.path]
            self.send_response(200)
            self.send_header("Content-Length", str(len(page)))
            self.end_headers()
            self.wfile.write(page[: len(page) - site.short])

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as site:
        site.pages, site.requests, site.short = {}, [], 0
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        point_at(monkeypatch, site.server_port)
        yield site
        site.shutdown()


def patterns(name):
    """The last column is never used, and a sparse pattern may be empty."""
    X = np.random.default_rng(0).integers(0, 2 if TASKS[name].form == "binary" else 4, (12, WIDTH))
    X[:, -1] = X[7] = 0
    return X


@pytest.fixture
def small(monkeypatch):
    """The same ten tasks, with twelve patterns each."""
    for name, task in TASKS.items():
        sums = task.sums and tuple(part.sum() for part in np.split(patterns(name), [ROWS[0]]))
        monkeypatch.setitem(TASKS, name, replace(task, width=WIDTH, rows=ROWS, sums=sums))


def files(name):
    task, texts = TASKS[name], {}
    word = {"dense": "{1} ", "sparse": "{0}:{1} ", "binary": "{0} "}[task.form]
    param = "Number of examples and check-sums:\r\n"
    for split, rows in ("train", slice(ROWS[0])), ("valid", slice(ROWS[0], None)):
        X, y = patterns(name)[rows], LABELS[rows]
        texts[task.file(split, "data")] = "".join(
            "".join(word.format(j, v) for j, v in enumerate(x, 1) if v or task.form == "dense")
            + "\n"
            for x in X
        )
        texts[task.file(split, "labels")] = "".join(f"{label}\n" for label in y)
        param += f"{split.title()}\t {sum(y > 0)}\t {sum(y < 0)}\t {len(y)}\t{X.sum()}.00\r\n"
    return texts | {task.param: param}


@pytest.fixture
def put(monkeypatch, tmp_path, small):
    def write(name, texts):
        monkeypatch.setenv("PATLAB_DATA", str(tmp_path / "own"))
        folder = tmp_path / "own/challenge" / name
        folder.mkdir(parents=True, exist_ok=True)
        for file, text in texts.items():
            (folder / file).write_bytes(text.encode())
        return folder

    return write


def zipped(texts):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for file, text in texts.items():
            archive.writestr(file if "valid.labels" in file else f"NAME/{file}", text)
    return content.getvalue()


def publish(server, name, order=slice(None), as_sparse=False):
    task = TASKS[name]
    if task.uci:
        server.pages[f"/uci/{task.uci}/{name.lower()}.zip"] = zipped(files(name))
        return
    rows = [[*x, str(label)] for x, label in zip(patterns(name)[order].tolist(), LABELS[order])]
    if as_sparse:
        rows = [{j: v for j, v in enumerate(row) if v not in (0, "-1")} for row in rows]
    attributes = [*((f"a{j}", "NUMERIC") for j in range(WIDTH)), ("label", ["-1", "1"])]
    table = arff.dumps({"relation": name, "attributes": attributes, "data": rows})
    about = {"data_set_description": {"url": f"http://127.0.0.1:{server.server_port}/table"}}
    server.pages |= {f"/openml/{task.openml}": json.dumps(about).encode(), "/table": table.encode()}


def assert_intact(name, splits):
    assert [len(split.y) for split in splits] == list(ROWS)
    assert all(sparse.issparse(s.X) == (TASKS[name].form != "dense") for s in splits)
    X = sparse.vstack([sparse.csr_array(split.X) for split in splits]).toarray()
    np.testing.assert_array_equal(X, patterns(name).astype(float), strict=True)
    np.testing.assert_array_equal(np.concatenate([split.y for split in splits]), LABELS)
    assert all(len(s.feature_names) == WIDTH and "Guyon" in s.description for s in splits)


def cached(tmp_path):
    return sorted(path.name for path in (tmp_path / "cache/challenge").rglob("*"))


@pytest.mark.parametrize("name", TASKS)
def test_a_users_own_files_come_first(name, put, server):
    put(name, files(name))
    assert_intact(name, load_challenge(name.lower()))
    assert server.requests == []


def test_windows_line_ends_and_no_param_file(put):
    texts = files("DEXTER")
    put("DEXTER", {file: texts[file].replace("\n", "\r\n") for file in TASKS["DEXTER"].files})
    assert_intact("DEXTER", load_challenge("DEXTER"))


def test_a_param_file_vouches_for_another_release(put, monkeypatch):
    monkeypatch.setitem(TASKS, "ADA", replace(TASKS["ADA"], sums=(1, 1)))
    folder = put("ADA", files("ADA"))
    assert_intact("ADA", load_challenge("ADA"))
    (folder / "ada.param").unlink()
    with pytest.raises(ValueError, match="sum of its values, and should have 1"):
        load_challenge("ADA")


@pytest.mark.parametrize(
    ("file", "damage", "cause"),
    [
        ("madelon_train.data", lambda text: text.replace("3", "2", 1), "sum of its values"),
        ("madelon_train.data", lambda text: text[:-6], "not every line holds 6 numbers"),
        ("madelon_train.data", lambda text: text.replace("0 \n", "\n"), "5 features"),
        ("madelon_train.data", lambda text: text.replace("3", "nan", 1), "not a finite number"),
        ("madelon_valid.data", lambda text: text.split("\n", 1)[1], "3 patterns"),
        ("madelon_valid.data", lambda text: "", "empty"),
        ("madelon_valid.labels", lambda text: text + "-1\n", "5 labels"),
        ("madelon_valid.labels", lambda text: text.replace("-1", "0"), "-1 and 1"),
        ("madelon_valid.labels", lambda text: text.replace("-1", "1", 1), "2 positive labels"),
        ("dexter_train.data", lambda text: "<html>" + text, "<html>"),
        ("dorothea_train.data", lambda text: "0 " + text, "not from 1 to 6"),
        ("dorothea_train.data", lambda text: "7 " + text, "not from 1 to 6"),
    ],
)
def test_a_damaged_file_is_named_with_its_fault(put, file, damage, cause):
    name = file.split("_")[0].upper()
    folder = put(name, files(name) | {file: damage(files(name)[file])})
    with pytest.raises(ValueError, match=f"{file} is damaged: .*{cause}") as error:
        load_challenge(name)
    assert str(folder) in str(error.value)


def test_an_incomplete_folder_says_what_it_lacks(put):
    (put("ADA", files("ADA")) / "ada_valid.labels").unlink()
    with pytest.raises(ValueError, match="ADA lacks ada_valid.labels"):
        load_challenge("ADA")


@pytest.mark.parametrize("name", sorted(TASKS.keys() - {"NOVA"}))
def test_a_task_is_downloaded_once(name, small, server, capsys):
    publish(server, name, as_sparse=name == "HIVA")
    first = load_challenge(name)
    assert_intact(name, first)
    assert f"{name}: 100%" in capsys.readouterr().err
    assert ("may not be" in first[0].description) == (name in ("GINA", "HIVA", "SYLVA"))
    server.requests.clear()
    again = load_challenge(name)
    assert_intact(name, again)
    assert server.requests == [] and again[0].description == first[0].description


def test_only_the_tasks_files_are_unpacked_and_only_into_the_cache(put, server, tmp_path, capsys):
    own = put("MADELON", {})
    (tmp_path / "cache/challenge/MADELON").mkdir(parents=True)
    server.pages[ARCHIVE] = zipped(files("MADELON") | {"../../stray.txt": "?"})
    assert_intact("MADELON", load_challenge("MADELON", progress=False))
    assert cached(tmp_path) == sorted(["MADELON", "origin.txt", *files("MADELON")])
    assert not any(own.iterdir()) and not any(tmp_path.rglob("stray.txt"))
    assert capsys.readouterr().err == ""


def test_the_cache_is_the_platforms_unless_it_is_named(small, monkeypatch, tmp_path):
    monkeypatch.delenv("PATLAB_CACHE")
    monkeypatch.setattr("platformdirs.user_cache_dir", lambda app, _: tmp_path / "usual" / app)
    with pytest.raises(ValueError, match="usual.patlab.challenge.NOVA"):
        load_challenge("NOVA")


@pytest.mark.parametrize(
    "cause", ["Not Found", "connection ended", "not a zip", "has no madelon_", "sum of its values"]
)
def test_a_failed_download_leaves_nothing_and_can_be_repeated(cause, small, server, tmp_path):
    texts, data = files("MADELON"), "madelon_train.data"
    server.short = 20 * (cause == "connection ended")
    if page := {
        "connection ended": zipped(texts),
        "not a zip": b"<html>Please sign in</html>",
        "has no madelon_": zipped({data: texts[data]}),
        "sum of its values": zipped(texts | {data: texts[data].replace("3", "2", 1)}),
    }.get(cause):
        server.pages[ARCHIVE] = page
    with pytest.raises(ValueError, match=f"Could not get MADELON from .*{cause}.*\nPut"):
        load_challenge("MADELON")
    assert cached(tmp_path) == []
    server.short = 0
    publish(server, "MADELON")
    assert_intact("MADELON", load_challenge("MADELON"))


@pytest.mark.parametrize(
    ("path", "page", "cause"),
    [
        ("/openml/1038", b"<html>", "does not describe"),
        ("/openml/1038", b"[]", "does not describe"),
        ("/openml/1038", b'{"data_set_description": {"url": "table"}}', "not a secure web"),
        ("/table", b"<html>", "Could not get GINA"),
    ],
)
def test_a_strange_answer_from_openml(path, page, cause, small, server, tmp_path):
    publish(server, "GINA")
    server.pages[path] = page
    with pytest.raises(ValueError, match=cause):
        load_challenge("GINA")
    assert cached(tmp_path) == []


def test_a_table_that_is_sorted_by_class_is_refused(small, server):
    publish(server, "GINA", order=np.argsort(LABELS))
    with pytest.raises(ValueError, match="some of each"):
        load_challenge("GINA")


def test_an_interruption_leaves_nothing(small, server, monkeypatch, tmp_path):
    def interrupt(*_):
        raise KeyboardInterrupt

    publish(server, "MADELON")
    monkeypatch.setattr(download.shutil, "copyfileobj", interrupt)
    with pytest.raises(KeyboardInterrupt):
        load_challenge("MADELON")
    assert cached(tmp_path) == []


def test_another_download_may_finish_first(small, server, monkeypatch):
    fetch = download.fetch

    def overtaken(*arguments):
        monkeypatch.setattr(download, "fetch", fetch)
        load_challenge("MADELON")
        fetch(*arguments)

    publish(server, "MADELON")
    monkeypatch.setattr(download, "fetch", overtaken)
    assert_intact("MADELON", load_challenge("MADELON"))
    assert_intact("MADELON", load_challenge("MADELON"))
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("name", "cause"), [("GISETTE", "Could not get"), ("ADA", "Could not get"), ("NOVA", "No add")]
)
def test_following_the_advice_works_offline(name, cause, small, tmp_path):
    with pytest.raises(ValueError, match=cause) as error:
        load_challenge(name)
    folder = tmp_path / "cache/challenge" / name
    assert str(error.value).endswith(str(folder))
    folder.mkdir(parents=True)
    for file, text in files(name).items():
        if file in str(error.value):
            (folder / file).write_bytes(text.encode())
    assert_intact(name, load_challenge(name))


def test_an_unknown_name_gets_the_list():
    with pytest.raises(ValueError, match="'madeline'.*ARCENE.*SYLVA"):
        load_challenge("madeline")


@pytest.mark.parametrize(
    ("name", "positives"),
    {
        "ARCENE": [44, 44],
        "DEXTER": [150, 150],
        "DOROTHEA": [78, 34],
        "MADELON": [1000, 300],
        "ADA": [1029, 103],
    }.items(),
)
def test_the_real_sets(name, positives, public_data, monkeypatch):
    monkeypatch.setenv("PATLAB_DATA", str(public_data))
    task, splits = TASKS[name], load_challenge(name)
    assert [split.X.shape for split in splits] == [(m, task.width) for m in task.rows]
    assert tuple(split.X.sum() for split in splits) == task.sums
    assert [np.sum(split.y == 1) for split in splits] == positives
    assert sparse.issparse(splits[0].X) == (name in ("DEXTER", "DOROTHEA"))
    assert ("DuPont" in splits[0].description) == (name == "DOROTHEA")


def columns(data, kind):
    X = data.X[:, [name.startswith(kind) for name in data.feature_names]]
    return (X - X.mean(axis=0)) / X.std(axis=0)


@pytest.mark.parametrize("dimension", [2, 3, 5])
def test_madelon_has_a_class_for_each_corner_shared_with_the_opposite_one(dimension):
    data = make_madelon(640, dimension, 0, 0, spread=0, flip=0, random_state=dimension)
    corners = np.sign(columns(data, "informative"))
    classes = set(zip(map(tuple, corners), data.y))
    assert len(classes) == len(np.unique(corners, axis=0)) == 2**dimension
    assert classes == set(zip(map(tuple, -corners), data.y))
    assert data.y.sum() == 0


@pytest.mark.parametrize("seed", range(3))
def test_madelon_has_equal_class_means_redundant_features_and_probes(seed):
    data = make_madelon(random_state=seed)
    informative, redundant, probes = (columns(data, k) for k in ("inf", "red", "probe"))
    assert [part.shape[1] for part in (informative, redundant, probes)] == [5, 15, 480]
    assert np.abs(data.y @ columns(data, "") / 2000).max() < 0.1

    def unexplained(part):
        return np.linalg.lstsq(informative, part)[1] / 2000

    assert unexplained(redundant).max() < 0.03 and unexplained(probes).min() > 0.97
    assert sum(name.startswith("probe") for name in data.feature_names[:20]) > 10


def test_madelon_repeats_itself_and_flips_the_share_asked_for():
    clean, noisy = (make_madelon(n_probes=1, flip=flip, random_state=0) for flip in (0, 0.2))
    np.testing.assert_array_equal(clean.X, noisy.X)
    assert np.mean(clean.y != noisy.y) == pytest.approx(0.2, abs=0.03)


@pytest.mark.parametrize(
    ("name", "value"),
    [("n_samples", 0), ("n_informative", 1), ("n_informative", 40), ("n_probes", -1), ("flip", 2)],
)
def test_madelon_names_an_impossible_parameter(name, value):
    with pytest.raises(ValueError, match=name):
        make_madelon(**{name: value})
