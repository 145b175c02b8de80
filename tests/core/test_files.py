import pytest

from patlab._core.errors import UserError
from patlab._core.files import to_text

WESTERN = ["é", "Größe", "€5", "ÀÉÎ", "± ½ µg °C", "“quoted”", "charset=latin_1 €"]
OTHERS = ["± ≤ → ✓ ★ ∑ √∞", "λόγος", "да", "猫", "고양이", "🐱👍🏽", "a\x01b", "שלום"]


def tables(word):
    """With one byte more or less, since only an even number can be mistaken for UTF-16."""
    for rows in 1, 2, 400:
        for name in "x", "xy":
            yield f"{name},class\r\n" + f"1.5,{word}\r\n" * rows
            yield f"{name},class\n" + "2.5,plain\n" * rows + f"1.5,{word}\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_unicode_is_read_with_or_without_a_byte_order_mark(encoding, mark):
    for word in ["plain", *WESTERN, *OTHERS]:
        for text in tables(word):
            assert to_text((mark + text).encode(encoding))[0] == text


@pytest.mark.parametrize("encoding", ["utf-32-le", "utf-32-be"])
def test_utf_32_is_known_by_its_mark(encoding):
    assert to_text("\ufeffa,é\n".encode(encoding)) == ("a,é\n", "utf_32")


@pytest.mark.parametrize("word", WESTERN)
def test_windows_1252(word):
    for text in tables(word):
        assert to_text(text.encode("cp1252")) == (text, "cp1252")


@pytest.mark.parametrize("text", ["", "\n", "1", "é", "-1\n1\n", "§,¶\n→,✗\n", "a,b\n1,2\n\x1a"])
def test_tiny_files(text):
    assert to_text(text.encode()) == (text, "utf_8")


def test_a_byte_that_windows_1252_lacks_spoils_only_its_own_letter():
    assert to_text("x,class\n1.5,très\n".encode("mac_roman"))[0] == "x,class\n1.5,tr\x8fs\n"


def test_a_given_encoding_is_obeyed_or_refused():
    assert to_text("1,да".encode("cp1251"), "cp1251") == ("1,да", "cp1251")
    for encoding in "ascii", "no such":
        with pytest.raises(UserError, match=f"not text in {encoding}"):
            to_text("é".encode(), encoding)


def test_what_is_no_text_is_refused():
    with pytest.raises(UserError, match="not text"):
        to_text(b"\xff" + bytes(100))
