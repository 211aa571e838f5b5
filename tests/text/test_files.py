import pytest

from dokhae import InputError
from dokhae.text.files import decode, read_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp949"])
@pytest.mark.parametrize("text", ["이름,나이\r\n홍길동,30", "가", "똠방각하", "%$#ㅋㅋ①②─┐", ""])
def test_encodings(text, encoding):
    assert decode(text.encode(encoding), "a.txt") == text


@pytest.mark.parametrize("data", [b"\x89PNG\r\n\x1a\n\0\0", "hello".encode("utf-16-le")])
def test_other_bytes_are_refused(data):
    with pytest.raises(InputError, match=r"a\.txt: is not UTF-8"):
        decode(data, "a.txt")


def test_missing_and_oversized_files(tmp_path):
    with pytest.raises(InputError, match=r"a\.txt: No such file"):
        read_text(tmp_path / "a.txt")
    (tmp_path / "a.txt").write_bytes(b"a" * (2**20 + 1))
    with pytest.raises(InputError, match="limit of 1 MiB"):
        read_text(tmp_path / "a.txt", 2**20)
