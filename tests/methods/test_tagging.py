"""Part-of-speech filtering."""

import json

import pytest

from hotter_rerank import Reranker, plugins
from hotter_rerank.errors import InputError, PluginError
from hotter_rerank.model.topics import Topics, learn_topics
from hotter_rerank.model.training import Training
from hotter_rerank.text.analyzer import Analyzer
from hotter_rerank.text.tagging import terms_tagged
from tests.support import SAMPLE


@pytest.mark.parametrize(
    ("language", "sentence", "tags"),
    [
        ("english", "The old king had ruled in Rome .", "DET ADJ NOUN AUX VERB ADP PROPN PUNCT"),
        ("german", "Der alte König hat in Rom regiert .", "DET ADJ NOUN AUX ADP PROPN VERB PUNCT"),
    ],
)
def test_hanta_gives_universal_tags(language, sentence, tags):
    assert plugins.load("taggers", "hanta")(language)(sentence.split()) == tags.split()


@pytest.mark.parametrize(("setting", "kept"), [("hanta", "king rule"), ("hanta:verb, ADJ", "old die")])
def test_a_term_follows_most_of_its_occurrences(setting, kept):
    texts = ["The old king ruled. The king died.", "The rules of the king. A rule."]
    terms = ["old", "king", "rule", "die"]
    assert terms_tagged(setting, Analyzer.for_language("en"), texts, terms) == set(kept.split())


def test_topics_lose_their_verbs_but_search_still_matches_them(run, quick, tmp_path):
    def is_topical(word):
        vocabulary = Reranker.open(tmp_path).live.current().model.vocabulary
        return vocabulary.known_id(word) < vocabulary.topical

    source = SAMPLE / "en" / "pages.jsonl"
    run("index", source, "--index", tmp_path, "--encoder", quick["encoder"], "--tagger", "hanta")
    assert is_topical("Senate") and is_topical("consuls") and not is_topical("drove")
    assert "drove" in Reranker.open(tmp_path).search("drove")[0].text
    run("reindex", "--index", tmp_path, "--retrain", "--tagger", "none")
    assert is_topical("drove")


def test_topics_stored_without_the_setting_still_open(model):
    fields, arrays = model.topics.stored()
    del fields["training"]["tagger"]
    assert Topics.from_stored(fields, arrays).training == model.topics.training


@pytest.mark.parametrize(
    ("training", "error", "message"),
    [
        (Training(tagger="spacy"), PluginError, "Installed: hanta"),
        (Training(tagger="hanta:NOUNS"), InputError, "'NOUNS' is no part of speech"),
        (Training("fr", tagger="hanta"), InputError, "not french"),
        (Training(tagger="hanta:SYM"), InputError, "no word that is SYM"),
    ],
)
def test_bad_settings_are_named(texts, training, error, message):
    with pytest.raises(error, match=message):
        learn_topics(texts[:3], training)


def test_the_positional_model_embeds_tags(run, tmp_path):
    arguments = (
        "positional",
        "train",
        SAMPLE / "de" / "pages.jsonl",
        "--out",
        tmp_path / "model",
        "--tagger",
        "hanta",
    )
    printed = run(*arguments, "--language", "de", "--topics", 4, "--passes", 5).stdout
    assert {"NOUN", "VERB"} <= {json.loads(line).get("value") for line in printed.splitlines()}
    with pytest.raises(InputError, match="needs --language"):
        run(*arguments)
