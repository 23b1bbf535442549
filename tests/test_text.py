import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hotter_rerank.errors import InputError
from hotter_rerank.model.vocabulary import MAX_TERMS, build_vocabulary
from hotter_rerank.text.analyzer import Analyzer
from hotter_rerank.text.curriculum import subject_of
from hotter_rerank.text.languages import LANGUAGES, detect_language, language_named
from hotter_rerank.text.normalize import normalize
from hotter_rerank.text.reprints import is_reprint, originals
from hotter_rerank.text.words import split_sentences
from tests.support import sample_pages

ENGLISH, GERMAN = Analyzer.for_language("en"), Analyzer.for_language("de")


@pytest.mark.parametrize(
    ("printed", "meant"),
    [
        ("Geſchichte", "Geschichte"),
        ("Ko\u0364nig", "König"),
        ("Ko\u0308nig", "König"),
        ("con\ufb02ict", "conflict"),
        ("Revo\u00adlution", "Revolution"),
        ("Revo-\nlution", "Revolution"),
        ("Revo¬\r\n  lution", "Revolution"),
        ("Baden-\nWürttemberg", "Baden-Württemberg"),
        ("Ein-\nund Ausfuhr", "Ein- und Ausfuhr"),
        ("1914-\n1918", "1914-\n1918"),
    ],
)
def test_typesetting_is_undone(printed, meant):
    assert normalize(printed) == meant


def test_forms_of_a_word_share_a_term_and_stop_words_have_none():
    assert ENGLISH.terms("The revolutions of the world") == ENGLISH.terms("Revolution, worlds!") != []
    assert GERMAN.terms("die Kriege") == GERMAN.terms("des Krieges") == ["krieg"]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (sample_pages("en")[0].text, "english"),
        (sample_pages("de")[0].text, "german"),
        (
            "Le roi et la reine ont quitté la ville pendant la nuit, mais ils ne sont pas allés loin.",
            "french",
        ),
        ("Война началась летом, и никто не знал, когда она закончится и что будет после.", "russian"),
        ("1789 1914", "english"),
    ],
)
def test_the_language_is_detected(text, language):
    assert detect_language([text]) == language


def test_every_snowball_language_can_be_set():
    assert all(Analyzer.for_language(name).terms("Napoleon") for name in LANGUAGES)
    assert language_named("de-AT") == language_named("German") == "german"
    with pytest.raises(InputError, match="Choose one of"):
        language_named("klingon")


def test_sentences_survive_initials_ordinals_and_wrapping():
    text = "J. F. Kennedy spoke in\nthe city. Im 19. Jahrhundert wuchs sie!\n- One item\n- Another"
    assert split_sentences(text) == [
        "J. F. Kennedy spoke in the city.",
        "Im 19. Jahrhundert wuchs sie!",
        "- One item",
        "- Another",
    ]


@pytest.mark.parametrize(
    ("query", "language", "subject"),
    [
        ("Students can explain the Cold War. List the causes", "english", "the Cold War. the causes"),
        (
            "Students protest against the state of Texas",
            "english",
            "Students protest against the state of Texas",
        ),
        ("State formation and list voting", "english", "State formation and list voting"),
        ("Die Schülerinnen und Schüler erläutern den Krieg", "german", "den Krieg"),
        ("Explain", "french", "Explain"),
    ],
)
def test_curriculum_wording_goes_and_the_subject_stays(query, language, subject):
    assert subject_of(query, language) == subject


def test_people_see_the_most_common_written_form():
    vocabulary = build_vocabulary(ENGLISH, ["colonies colonies Colony", "colonies in Africa"])
    assert sorted(vocabulary.words) == ["Africa", "colonies"]


@given(st.text())
@settings(derandomize=True, max_examples=200)
def test_ids_follow_terms_and_unknown_words_still_match_each_other(text):
    vocabulary = build_vocabulary(ENGLISH, ["cold war"])
    ids, terms = vocabulary.ids(text + " war"), ENGLISH.terms(text + " war")
    assert len(set(zip(ids.tolist(), terms, strict=True))) == len(set(terms))
    assert [id_ < MAX_TERMS for id_ in ids] == [term in ("cold", "war") for term in terms]


def test_a_lightly_edited_or_shortened_page_is_a_reprint():
    random = np.random.default_rng(0)
    page, other = random.integers(0, 2000, (2, 200)).astype(np.uint16)
    edited = page.copy()
    edited[::20] = 5000
    assert is_reprint(page, edited)
    assert is_reprint(page[40:190], page)
    assert not is_reprint(page, other)
    assert not is_reprint(page, random.permutation(page))
    assert sorted(originals([page[40:190], page, other, edited])) == [1, 2]
