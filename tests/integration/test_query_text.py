"""Finding the reader's words in a query, and what is left without them."""

import json
import random

import orjson
import pytest

from hotter_rerank.integration.clauses import ANYTHING, split_query
from hotter_rerank.integration.exact_json import parse_request
from hotter_rerank.integration.hiding import remove_features, without_features
from hotter_rerank.stores.cluster.calls import Call, lines_of
from hotter_rerank.stores.cluster.layout import Field
from tests.support import Owner

FIELDS = [Field("content", "content", "text")]
WAR = {"match": {"content": "cold war"}}


@pytest.mark.parametrize(
    "query",
    [
        WAR,
        {"match": {"content.english": {"query": " cold\nwar", "operator": "and"}}},
        {"multi_match": {"query": "cold war", "fields": ["title^3", "cont*"]}},
        {"combined_fields": {"query": "cold war", "fields": ["title", "content"]}},
        {"query_string": {"query": "+cold^2 AND (content:war~1)"}},
        {"query_string": {"query": '"cold war"~3', "default_field": "content"}},
        {"simple_query_string": {"query": '+cold | ("war"~2)'}},
        {"bool": {"must": WAR, "should": [{"match_phrase": {"content": "Cold War"}}, {"term": {"a": 1}}]}},
        {"dis_max": {"queries": [WAR, {"match": {"title": "other words"}}]}},
        {
            "function_score": {
                "query": WAR,
                "functions": [{"filter": {"match": {"content": "x"}}, "weight": 2}],
            }
        },
        {"boosting": {"positive": WAR, "negative": {"match": {"content": "x"}}, "negative_boost": 0.1}},
    ],
)
def test_a_plain_text_query_leaves_no_restriction(query):
    assert split_query(query, FIELDS) == ("cold war", ANYTHING)


@pytest.mark.parametrize(
    ("string", "text", "rest"),
    [
        ("war AND year:[1900 TO 1950}", "war", "(*:*) AND year:[1900 TO 1950}"),
        ("war* -peace NOT (a OR b) !c", "war", "(*:*) -peace NOT (a OR b) !c"),
        ('author:(Mann OR "de Gaulle") well-known', "well-known", 'author:(Mann OR "de Gaulle") (*:*)'),
        (r"a\:b /re.*x/ _exists_:isbn n:>=3", "a:b", "(*:*) /re.*x/ _exists_:isbn n:>=3"),
        ("group:a\xa0b war", "war", "group:a\xa0b (*:*)"),
        ("ANDES - ORE -x", "ANDES ORE", "(*:*) - (*:*) -x"),
        ("isbn:9783", "", "isbn:9783"),
        ("*", "", "*"),
        ('war) OR (x "', "", 'war) OR (x "'),
    ],
)
def test_lucene_syntax_is_not_text_and_stays_a_restriction(string, text, rest):
    assert split_query({"query_string": {"query": string}}, FIELDS) == (
        text,
        {"query_string": {"query": rest}},
    )


def test_negated_words_of_the_simple_syntax_are_left_out():
    query = {"simple_query_string": {"query": 'cold -"hot tea" -(a (b) c) war* - well-known'}}
    assert split_query(query, FIELDS) == ("cold war well-known", query)


def test_two_strings_over_all_fields_both_bind_unless_one_is_named():
    words, rights = ({"query_string": {"query": text}} for text in ("cold war", "public"))
    query = {"bool": {"must": [words, rights]}}
    assert split_query(query, FIELDS).restriction == query
    assert split_query(query, FIELDS, "cold war") == ("cold war", {"bool": {"must": [ANYTHING, rights]}})


KEYS = [
    "bool", "must", "should", "filter", "match", "content", "query", "query_string", "simple_query_string",
    "multi_match", "fields", "default_field", "dis_max", "queries", "nested", "function_score",
]  # fmt: skip
PIECES = [*'()"\\/[]{}^~*:+-!<> ', " AND ", " NOT ", "&&", "war", "content:", "access:", "2", "\xa0", "ü"]


def arbitrary(chance, depth):
    kind = chance.random() if depth else 1
    if kind < 0.7:
        return {chance.choice(KEYS): arbitrary(chance, depth - 1) for _ in range(chance.choice([1, 1, 1, 2]))}
    if kind < 0.8:
        return [arbitrary(chance, depth - 1) for _ in range(chance.randrange(3))]
    return chance.choice([None, True, 3, 0.5, *["".join(chance.choices(PIECES, k=chance.randrange(9)))] * 4])


def test_fuzzed_queries_are_never_an_error_and_never_changed():
    chance, with_text = random.Random(5), 0
    for _ in range(10_000):
        kind = chance.choice(KEYS)
        query = {kind: {chance.choice(["query", "must", "content"]): arbitrary(chance, chance.randrange(5))}}
        before = json.dumps(query)
        text, restriction = split_query(query, FIELDS)
        assert json.dumps(query) == before
        assert isinstance(restriction, dict)
        with_text += bool(text)
    assert with_text > 50


def lucene_string(chance, depth=2):
    clauses = []
    for _ in range(chance.randint(1, 3)):
        operand = chance.choice(["war", "peace", '"war peace"', "wa*", "war^2", "access:a", "access : b",
                                 "access:(a OR b)", "content:war", "access:[a TO b]", "-"])  # fmt: skip
        operand = f"({lucene_string(chance, depth - 1)})" if depth and chance.random() < 0.3 else operand
        clauses += [
            chance.choice([" ", " ", " AND ", " OR ", " && "]),
            chance.choice([*[""] * 4, "+", "-", "NOT "]),
        ]
        clauses.append(operand)
    return "".join(clauses[1:])


def test_for_fuzzed_strings_a_real_server_admits_no_rights_that_the_query_excludes(any_server):
    owner, chance = Owner(any_server.url), random.Random(5)
    index = owner.create(
        mappings={"properties": {"content": {"type": "text"}, "access": {"type": "keyword"}}}
    )
    texts = ["war peace", "war", "peace", "peace war", "wax", "other"]
    owner.put(index, {right + text: {"content": text, "access": right} for right in "abc" for text in texts})
    lines = []
    while len(lines) < 2400:
        string = lucene_string(chance)
        body = {"query": string, "default_field": "content", "default_operator": chance.choice(["and", "or"])}
        # A word that is both required and forbidden matches nothing, whatever the rights.
        if not any(sign + word in string for sign in ("-", "NOT ") for word in ("w", "p", '"', "c", "(")):
            for query in ({"query_string": body}, split_query({"query_string": body}, FIELDS).restriction):
                lines += [{}, {"query": query, "size": 20, "_source": False}]
    answers = owner.connection(Call("POST", f"/{index}/_msearch", lines_of(lines))).body["responses"]
    narrowed = 0
    for line, original, relaxed in zip(lines[1::4], answers[::2], answers[1::2], strict=True):
        if "hits" in original:
            returned, admitted = (
                {hit["_id"][0] for hit in one["hits"]["hits"]} for one in (original, relaxed)
            )
            assert admitted <= returned, line
            narrowed += 0 < len(admitted) < 3
    assert narrowed > 50


def test_a_requests_numbers_keep_their_spelling():
    content = b'{"a":[1.10,1e3,0.5,123456789012345678901234567890,-7]}'
    assert orjson.dumps(parse_request(content)) == content


@pytest.mark.parametrize("indent", [None, 2])
def test_features_are_cut_from_json_text_as_from_parsed_json(indent):
    chance = random.Random(1)
    members = [
        ("hotter_features_a", "QQ=="),
        ("hotter_features_b", ["QQ"]),
        ("n", 1),
        ("t", ',"hotter_features_a":"x"'),
    ]
    for _ in range(100):
        value = [dict(chance.sample(members, chance.randint(0, 4))) for _ in range(2)]
        content = json.dumps(value, indent=indent).encode()
        remove_features(value)
        assert json.loads(without_features(content)) == value
