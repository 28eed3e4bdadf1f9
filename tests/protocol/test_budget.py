import pytest
from hypothesis import given
from hypothesis import strategies as st
from tabwarden.protocol.budget import Budget, Interrupted, Reason


class Clock:
    now = 100.0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


def test_time_runs_out_at_the_deadline_and_not_before(clock):
    budget = Budget(500, clock)
    clock.now += 0.25
    assert (budget.remaining_ms(), budget.reason) == (250, None)
    budget.check()
    clock.now += 0.25
    assert (budget.remaining_ms(), budget.reason) == (0, Reason.DEADLINE)
    with pytest.raises(Interrupted) as caught:
        budget.check()
    assert caught.value.reason is Reason.DEADLINE


def test_cancellation_lasts_and_keeps_its_first_reason(clock):
    budget, heard = Budget(500, clock), []
    budget.on_cancel(heard.append)
    budget.cancel(Reason.SESSION_CLOSED)
    budget.cancel(Reason.CANCELLED)
    clock.now += 10
    budget.on_cancel(heard.append)
    assert heard == [Reason.SESSION_CLOSED] * 2
    assert (budget.reason, budget.remaining_ms()) == (Reason.SESSION_CLOSED, 0)


def test_a_forgotten_callback_is_not_called(clock):
    budget, heard = Budget(500, clock), []
    budget.on_cancel(heard.append)
    budget.forget(heard.append)
    budget.cancel()
    assert heard == []


def test_a_slice_can_run_out_alone_but_shares_cancellation(clock):
    budget = Budget(1000, clock)
    short, long = budget.within(250), budget.less(250)
    clock.now += 0.5
    assert (short.reason, long.remaining_ms(), budget.remaining_ms()) == (Reason.DEADLINE, 250, 500)
    budget.cancel()
    assert long.reason is Reason.CANCELLED


def test_a_fork_follows_its_parent_but_not_the_other_way(clock):
    budget = Budget(500, clock)
    first, second = budget.fork(), budget.fork()
    first.cancel(Reason.DIALOG)
    assert (budget.reason, second.reason) == (None, None)
    budget.cancel()
    assert (first.reason, second.reason, budget.fork().reason) == (Reason.DIALOG, Reason.CANCELLED, Reason.CANCELLED)


@given(st.lists(st.tuples(st.sampled_from(["within", "less", "fork"]), st.floats(0, 1e6), st.floats(0, 1))))
def test_no_layer_can_add_slack(steps):
    clock = Clock()
    budget = Budget(1000, clock)
    for method, ms, seconds in steps:
        clock.now += seconds
        derived = budget.fork() if method == "fork" else getattr(budget, method)(ms)
        assert derived.deadline <= budget.deadline
        budget = derived
