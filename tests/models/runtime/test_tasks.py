"""Threads, and the steps in which they share a task."""

import threading
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from models.runtime.tasks import Divisible, TaskResult, Threads, apart, new_flag


def test_a_copy_apart_has_room_on_both_sides():
    array = np.arange(6, dtype=np.int32).reshape(2, 3)
    copy = apart(array)
    assert copy.tolist() == array.tolist() and copy.dtype == array.dtype and copy.flags.c_contiguous
    before = copy.ctypes.data - copy.base.ctypes.data
    assert min(before, copy.base.nbytes - before - copy.nbytes) >= 64


def test_the_steps_of_one_task_run_side_by_side():
    both = threading.Barrier(2, timeout=30)

    def step():
        return TaskResult((7,)) if both.wait() else []

    task = SimpleNamespace(first_step=lambda: [step, step])
    assert Threads(2).finish(task).figures == (7,)
    assert list(Threads(2)(Divisible(lambda *_: task), None, [(5, None)], new_flag())) == [
        (5, TaskResult((7,)))
    ]


def test_a_free_thread_takes_the_earliest_step():
    taken, over = [], threading.Event()

    def hold():
        over.wait(30)
        return []

    def step(name):
        taken.append(name)
        if name == "bb":
            over.set()
            return TaskResult()
        return [partial(step, name + letter) for letter in "ab" if len(name) == 1]

    Threads(2).finish(SimpleNamespace(first_step=lambda: [hold, partial(step, "a"), partial(step, "b")]))
    assert taken == ["a", "aa", "ab", "b", "ba", "bb"]


def test_an_error_in_a_task_reaches_the_caller_and_ends_the_threads():
    before, stop = threading.active_count(), new_flag()
    with pytest.raises(ZeroDivisionError):
        list(
            Threads(3)(
                lambda _, task, stop: TaskResult((1 // task,)), None, list(enumerate(range(-9, 9))), stop
            )
        )
    assert stop[0] and threading.active_count() <= before
