import pytest

from reoverify.engines import bdd
from reoverify.engines.portfolio import Portfolio
from reoverify.supervision import supervised, wall_clock


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """Run each test on a deep stack, as the API and the command line run their work."""
    arguments = {name: pyfuncitem.funcargs[name] for name in pyfuncitem._fixtureinfo.argnames}
    supervised(lambda: pyfuncitem.obj(**arguments), timeout=300)
    return True


@pytest.fixture
def diagrams_in_process(monkeypatch):
    """For tests that look inside the diagrams' engine, which otherwise works in another process."""

    def solve(portfolio, query, _lemmas=None):
        if not hasattr(portfolio, "engine"):
            portfolio.engine = bdd.start(portfolio.network, wall_clock)
        return portfolio.engine.solve(query), None

    monkeypatch.setattr(Portfolio, "solve_with_stats", solve)
