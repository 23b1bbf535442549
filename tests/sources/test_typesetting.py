import pytest

from hotter_rerank.sources import Leaf
from hotter_rerank.sources.running_heads import drop_running_heads
from hotter_rerank.sources.split_words import rejoin_words

RIVERS = ["Nile", "Rhine", "Amazon", "Danube", "Ganges", "Volga", "Congo", "Thames"]
BODIES = [f"The {name} rises.\nThe {name} flows.\nThe {name} ends." for name in RIVERS]
NUMBERS = [str(number) for number in range(41, 49)]


def cleaned(template):
    leaves = drop_running_heads([Leaf(template(number, body)) for number, body in enumerate(BODIES, 41)])
    return [leaf.text for leaf in leaves], [leaf.label for leaf in leaves]


@pytest.mark.parametrize(
    "template",
    [
        lambda number, body: f"Rivers of the world\n{body}\n{number}",
        lambda number, body: (
            f"{number} Rivers\n{body}" if number % 2 else f"Chapter 3: Water {number}\n{body}"
        ),
        lambda number, body: f"{body}\nPage {number} of 90",
        lambda number, body: f"On the {body.split()[1]} {number}\n{body}",
    ],
)
def test_running_heads_go_and_give_their_page_numbers(template):
    assert cleaned(template) == (BODIES, NUMBERS)


def test_a_line_that_repeats_the_known_label_goes():
    assert drop_running_heads([Leaf("iv\nPreface", "iv")]) == [Leaf("Preface", "iv")]


def test_copies_of_a_page_keep_their_first_lines():
    assert drop_running_heads([Leaf(BODIES[0])] * 3) == [Leaf(BODIES[0])] * 3


def test_roman_page_numbers():
    numbers = ["iii", "iv", "v", "vi", "vii", "viii", "ix", "x"]
    assert cleaned(lambda number, body: f"{body}\n{numbers[number - 41]}") == (BODIES, numbers)


@pytest.mark.parametrize(
    "template",
    [
        lambda number, body: f"Chapter {number}\n{body}",
        lambda number, body: f"{body}\n{number} See the map of the {body.split()[1]}.",
        lambda number, body: f"Station {number} measures the flood.\n{body}",
        lambda number, body: f"Exercises\n{body}" if number in (42, 46) else body,
        lambda number, body: f"1914\n{body}" if number == 43 else body,
        lambda number, body: f"Text of page {number}",
    ],
)
def test_headings_and_footnotes_stay(template):
    assert cleaned(template) == ([template(*page) for page in enumerate(BODIES, 41)], [None] * 8)


@pytest.mark.parametrize(
    ("pages", "expected"),
    [
        (["Auf-\nklaͤrung, Nord-\nAmerika, Ver=\nſtand"], ["Aufklärung, Nord-Amerika, Verstand"]),
        (["zu Stan-", "de. Dann"], ["zu Stande.", "Dann"]),
        (["es ist\nge-", "geschehen"], ["es ist", "geschehen"]),
        (["zu Stan-", "Kapitel 2"], ["zu Stan-", "Kapitel 2"]),
    ],
)
def test_split_words(pages, expected):
    assert [leaf.text for leaf in rejoin_words([Leaf(text) for text in pages])] == expected


def test_no_word_is_joined_across_a_missing_page():
    leaves = [Leaf("Stan-", position=1), Leaf("gen", position=3)]
    assert rejoin_words(leaves) == leaves
