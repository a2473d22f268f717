"""Which errors are one group, and when a group is closed."""

from contextlib import closing

import pytest

from fixbook.curation.activity import Activity
from fixbook.curation.desk import Desk
from fixbook.curation.unanswered import group_errors
from fixbook.hosting.connect import open_database
from tests.kiln import finished
from tests.library import own_book, write_case

ALIKE = [
    ("ValueError: cannot read caption of {}", "cat.png", "holiday_beach.jpg", "Final-2.webp"),
    ("OSError: {} is not a model folder", r"C:\AI Tools\my models\flux", "/mnt/data/sdxl", "~/models/a.b"),
    ("ValueError: no preset is called {}", "'Anime Style'", '"photo"', "my_preset_v2"),
    ("RuntimeError: shape {} is invalid for this input", "[1, 4, 64]", "[2, 16, 128, 128]", "[]"),
    ("MemoryError: the cache needs {} more", "1.50 GiB", "300 MiB", "12MB"),
    ("RuntimeError: job {} was lost", "0x7ffe12", "3f2a9c1e-77b0-4c1d-9e55-0a1b2c3d4e5f", "17"),
]
APART = [
    ("AttributeError: 'NoneType' object has no attribute '{}'", "shape", "lower"),
    ("KeyError: '{}'", "biscuit", "biscuits"),
    (r'OSError: Error loading "C:\venv\{}.dll" or one of its dependencies', "fbgemm", "cudnn64_9"),
    ("RuntimeError: CUDA error: CUBLAS_STATUS_{}", "ALLOC_FAILED", "NOT_SUPPORTED"),
    ("Exception: '{}'", "the disk is full", "nobody is signed in"),
]


def counts(row, encoder=None):
    form, *parts = row
    return [group.count for group in group_errors([(form.format(part), 1) for part in parts], encoder)]


@pytest.mark.parametrize("row", ALIKE)
def test_names_paths_and_numbers_make_no_other_error(row):
    assert counts(row) == [3]


@pytest.mark.parametrize("row", APART)
def test_a_name_that_is_the_fault_does(row, book):
    assert counts(row, book.encoder) == [1, 1]


@pytest.fixture
def asked(tmp_path):
    """The desk, once these errors have gone unanswered."""
    write_case(tmp_path)
    book = own_book(tmp_path)
    with closing(open_database(book.settings)) as database:
        activity = Activity(database)

        def ask(*errors):
            for error in errors:
                activity.record(book.ask(error), front_end="api")
            return Desk(book, activity)

        yield ask


def accept(desk, change=lambda text: text):
    id = desk.start_draft(desk.unanswered()[0].id)
    assert desk.unanswered()[0].has_draft
    desk.drafts.save(id, change(finished(desk.drafts.read(id))))
    return desk.drafts.accept(id)


def test_a_weak_signature_closes_its_group_until_the_case_is_withdrawn(asked):
    desk = asked("MixerError: bad")
    id = accept(desk)
    assert [each.case for each in desk.unanswered()] == [id]
    desk.cases.withdraw(id)
    assert [each.case for each in desk.unanswered()] == [None]


def test_so_does_a_case_by_hand_that_needs_more_of_the_log(asked, tmp_path):
    error = "GrillError: the coals are not lit"
    desk = asked(error)
    signature = {"pattern": "coals are not lit", "also": [r"grill\.py"]}
    write_case(tmp_path, "grill", title="The grill", messages=[error], signatures=[signature])
    desk.cases.withdraw("kettle-empty")  # Any change takes up the new file at once.
    assert [each.case for each in desk.unanswered()] == ["grill"]


def test_wordings_that_the_case_misses_stay_open(asked):
    errors = [f"OvenError: the recipe {name} has no baking time" for name in ("'pie'", "'pie'", "'tart'")]
    desk = asked(*errors)
    assert [each.count for each in desk.unanswered()] == [3]
    id = accept(desk)
    assert [(each.error, each.count, each.case) for each in desk.unanswered()] == [
        (errors[2], 1, None),
        (errors[0], 2, id),
    ]
