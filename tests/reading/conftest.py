import pytest

from roc_workbook import InputError, read_cases


@pytest.fixture
def file(tmp_path):
    def write(content, name="data.csv"):
        (path := tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def read(file):
    """Cases from a text, in which a bar ends a line."""
    return lambda text, **options: read_cases(file(text.replace("|", "\n")), **options)


@pytest.fixture
def refused(read):
    def message(text, **options):
        with pytest.raises(InputError) as raised:
            read(text, **options)
        return str(raised.value)

    return message
