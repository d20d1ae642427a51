import pytest

from roc_workbook import InputError, read_cases


@pytest.fixture
def file(tmp_path):
    """Writes a text or bytes to a file, and gives its path."""

    def write(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def read(file):
    """Reads cases from a CSV text in which a bar ends a line, as in "label,score|1,0.9|0,0.4"."""
    return lambda text, **options: read_cases(file(text.replace("|", "\n")), **options)


@pytest.fixture
def refused(read):
    """Like `read`, for a text that must be refused. Gives the message."""

    def message(text, **options):
        with pytest.raises(InputError) as raised:
            read(text, **options)
        return str(raised.value)

    return message
