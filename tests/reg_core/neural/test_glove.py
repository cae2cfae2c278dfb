import pytest

from reg_core.errors import InputError
from reg_core.neural.glove import read_glove
from reg_core.neural.profilereg import ProfileREG

INDEX = {"the": 2, "koln": 5, "at": 6}


@pytest.mark.parametrize(
    "content",
    [
        "the 1 2\nother 0 0\nKöln 3 4\n",
        "\ufeffthe 1 2 \r\n\r\nkoln 3 4e0",
        "3 2\nthe\t1\t2\nThe 9 9\nat name@example.org 7 7\nkoln 3 4\n",
    ],
)
def test_vectors_are_read_as_they_are_published(tmp_path, content):
    (tmp_path / "glove.txt").write_bytes(content.encode())
    rows, vectors = read_glove(tmp_path / "glove.txt", INDEX, fold=True)
    assert (rows, vectors.tolist()) == ([2, 5], [[1, 2], [3, 4]])


@pytest.mark.parametrize(
    "content, message",
    [
        (b"", "a vector for no word"),
        (b"the,1,2\n", "a vector for no word"),
        (b"the 1 2\nkoln 3\n", "line 2 must be a word and 2 numbers"),
        (b"the 1 nan\n", "line 1 must be"),
        (b"PK\x03\x04\xff\xfe", "unpack it first"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, content, message):
    (tmp_path / "glove.txt").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_glove(tmp_path / "glove.txt", INDEX, fold=True)


def test_the_vectors_start_the_embeddings_and_are_not_needed_after_training(tmp_path, train):
    (path := tmp_path / "glove.txt").write_text("town 1 2 3\n")
    system = ProfileREG(embeddings=path)
    system.prepare(train)
    system.save(tmp_path)
    path.unlink()
    loaded = ProfileREG.load(tmp_path)
    assert loaded.network.words.weight[loaded.vocabulary.index["town"]].tolist() == [1, 2, 3]
