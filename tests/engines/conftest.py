import pytest

from grambits.engines.compiled import engine as compiled


@pytest.fixture(params=["many lanes", "one lane"])
def lanes(request, monkeypatch):
    """Short sentences never get rows of one lane by themselves."""
    if request.param == "one lane":
        monkeypatch.setattr(compiled, "FOR_BEST", [compiled.FOR_BEST[0]._replace(shortest=0)])
        monkeypatch.setattr(compiled, "FOR_SUM", compiled.FOR_SUM[-1:])


@pytest.fixture(params=["prolog", "compiled"])
def engine(request):
    return request.param
