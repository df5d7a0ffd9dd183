"""`id-not-seen`."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

import onrecord
from tests.archive.support import lines, run, write
from tests.recall.builders import assistant, call, carried, codes, footer, output, text, tool, user

NOT_SEEN = ["id-not-seen"]


def passing(arguments, *earlier, **request):
    messages = [user(text("Book it.")), *earlier, assistant(call("z", "book", arguments))]
    return {"messages": messages} | request


@pytest.mark.parametrize(
    ("arguments", "is_id"),
    [
        *(({key: "K1LN"}, True) for key in ["id", "ID", "user_id", "userId", "userID", "x-id"]),
        ({"ids": ["K1LN"]}, True),
        ({"flights": [{"payment_ids": [["K1LN"]]}]}, True),
        *(({key: "K1LN"}, False) for key in ["paid", "VALID", "idea", "uuid", "id_type"]),
        *(
            ({"id": value}, False)
            for value in ["K1L", "KILN", "K1 LN", "é1é", 12345, {"a": "K1LN"}]
        ),
    ],
)
def test_what_an_id_is(arguments, is_id):
    assert codes(passing(arguments)) == NOT_SEEN * is_id


@pytest.mark.parametrize(
    ("earlier", "members"),
    [
        ([user(text("Mine is\nk1ln7."))], {}),
        ([{"role": "system", "content": "order-K1LN7x"}], {}),
        (carried(json.dumps({"orders": {"K1LN7": {}}})), {}),
        (carried("No order K1LN7", is_error=True), {}),
        (carried("", error={"message": "Try K1LN7."}), {}),
        (carried({"content": [text("K1LN7")], "structuredContent": {"orders": 1}}), {}),
        (carried(json.dumps({"content": [text("K1LN7")], "structuredContent": {}})), {}),
        ([assistant(call("K1LN7")), tool(output("Started.", "K1LN7"))], {}),
        ([user(text("Me.")) | {"name": "K1LN7"}], {}),
        ([], {"system": [text("K1LN7")]}),
        ([], {"system_prompt": "K1LN7"}),
        ([], {"prompt": "Book K1LN7."}),
        ([], {"system": "K1LN7", "conversation": 17}),
        ([{"type": "ghost_snapshot", "commit": "K1LN7"}], {}),
        (carried(json.dumps({"content": [text("So.")], "isError": False, "page": "K1LN7"})), {}),
        ([], {"config": {"system_instruction": "K1LN7"}}),
        ([], {"tools": [{"name": "book", "description": "Takes an id such as K1LN7."}]}),
    ],
)
def test_what_supplies_an_id(earlier, members):
    assert codes(passing({"id": "K1LN7"}, *earlier, **members)) == []
    assert codes(passing({"id": "K1LN8"}, *earlier, **members)) == NOT_SEEN


@pytest.mark.parametrize(
    ("said", "id"),
    [
        ("W1234", "#W1234"),
        ("Zoë/7777", "ZOË/7777"),
        ('a"1234', 'a"1234'),
        ("/p/12ab34cd", "12ab-34cd"),
    ],
)
def test_signs_and_escapes_raise_no_false_alarm(said, id):
    assert codes(passing({"id": id}, user(text(said)))) == []


@pytest.mark.parametrize("said", [" ", "", "_", "-", " #", "\n", "\xa0"])
@pytest.mark.parametrize("passed", ["-", "_", ""])
def test_other_separators_raise_no_false_alarm(said, passed):
    for number, expected in [("12345", []), ("12346", NOT_SEEN)]:
        record = passing({"id": f"ORD{passed}{number}"}, user(text(f"It is ORD{said}12345.")))
        log = "\n".join(map(json.dumps, record["messages"]))
        assert codes(record) == [finding.code for finding in onrecord.check(log)] == expected


def test_another_word_before_the_number_is_another_id():
    assert codes(passing({"id": "card_7334"}, user(text("I am kim_7334.")))) == NOT_SEEN


@pytest.mark.parametrize(
    ("said", "id", "expected"),
    [
        ("I am kim_7334.", "credit_card_7334", NOT_SEEN),
        ("I am kim7334.", "card7334", NOT_SEEN),
        ("Use my card ending in 7334.", "credit_card_7334", NOT_SEEN),
        ('{"last_four": "7334"}', "credit_card_7334", NOT_SEEN),
        ("It ends in 7334, so use card 7334.", "card_7334", []),
        ("Use credit card 7334.", "credit_card_7334", []),
        ("Use credit card_7334.", "credit_card_7334", []),
        ("I am kim_7334, with card 7334.", "card_7334", []),
        ("It is id:2024 5678.", "2024-5678", []),
        ("It is ORD 2024-5678.", "ORD-2024-5678", []),
        ("It is 2024 ORD-5678.", "2024-ORD-5678", []),
    ],
)
def test_a_log_tells_whose_number_it_is_as_a_list_does(said, id, expected):
    record = passing({"id": id}, user(text(said)))
    log = "\n".join(map(json.dumps, record["messages"]))
    assert codes(record) == [finding.code for finding in onrecord.check(log)] == expected


@pytest.mark.parametrize("said", ["My order ends in 12345", "It is INV 12345"])
def test_a_log_reads_its_question_as_it_does_any_other_text(said):
    messages = [user(text(said)), assistant(call("x", args={"id": "ORD-12345"}))]
    log = "\n".join(map(json.dumps, messages))
    assert [finding.code for finding in onrecord.check(log)] == NOT_SEEN


def test_the_agent_and_the_future_supply_nothing_and_an_id_is_reported_once():
    record = passing({"id": "K1LN7"}, assistant(text("I will use K1LN7.")))
    record["messages"] += [tool(output("K1LN7", "z")), assistant(call("y", args={"id": "k1ln7"}))]
    (finding,) = onrecord.check(record)
    assert finding.path == "/messages/2/content/0"
    assert 'of "book" passes "K1LN7" as "id"' in finding.message


@pytest.mark.parametrize(
    ("earlier", "members"),
    [
        ([], {"previous_response_id": "resp_1"}),
        ([], {"prompt": {"id": "pmpt_1"}}),
        ([{"type": "input_image", "file_id": "f"}], {}),
        ([{"type": "summary_of_turns", "encrypted_content": "AAAA"}], {}),
        (carried({"content": [{"type": "image", "source": {}}], "details": {}}), {}),
        ([], {"cachedContent": "cachedContents/1"}),
        ([{"type": "compaction", "encrypted_content": "AAAA"}], {}),
        ([user({"type": "image", "source": {}})], {}),
        ([user(text("This one.")) | {"images": ["AAAA"]}], {}),
        (carried([{"type": "image", "source": {}}]), {}),
        ([{"type": "web_search_call", "id": "w", "status": "completed"}], {}),
    ],
)
def test_an_id_is_unconfirmed_after_what_the_record_does_not_spell_out(earlier, members, tmp_path):
    record = passing({"ids": ["K1LN7", "OAK42"]}, user(text("It is OAK42.")), *earlier, **members)
    report = onrecord.validate(write(tmp_path / "a.jsonl", lines(record)))
    assert (report.codes, report.unconfirmed) == ({}, 1)


def test_an_image_does_not_excuse_an_id_that_was_passed_before_it(tmp_path):
    record = passing({"id": "K1LN7"})
    record["messages"] += [tool(output("", "z")), user({"type": "image", "source": {}})]
    report = onrecord.validate(write(tmp_path / "a.jsonl", lines(record)))
    assert (report.codes, report.unconfirmed) == ({"id-not-seen": 1}, 0)


def test_the_ids_of_json_rpc_traffic_are_unconfirmed_from_the_first_call_on(tmp_path):
    requests = [
        {"jsonrpc": "2.0", "id": nth, "method": "tools/call"}
        | {"params": {"name": "book", "arguments": {"id": passed}}}
        for nth, passed in enumerate(["K1LN7", "OAK42"])
    ]
    for record in (lines(*requests), lines(requests)):
        report = onrecord.validate(write(tmp_path / "a.jsonl", record))
        assert (report.codes, report.unconfirmed) == ({}, 2)


def test_only_the_last_of_a_repeated_system_prompt_supplies_ids():
    rest = json.dumps(passing({"id": "K1LN7"}))[1:]
    assert onrecord.check('{"system": "Be brief.", "system": "Use K1LN7.", ' + rest) == []
    (finding,) = onrecord.check('{"system": "Use K1LN7.", "system": "Be brief.", ' + rest)
    assert finding.code == "id-not-seen"


def test_many_ids_after_an_image_do_not_hide_an_earlier_one():
    record = passing({"id": "Cc" + "a1" * 40}, user(text("B" + "a1" * 40)))
    later = assistant(call("y", args={"ids": [f"pot{number}x" for number in range(70)]}))
    record["messages"] += [tool(output("", "z")), user({"type": "image", "source": {}}), later]
    assert codes(record) == NOT_SEEN


def test_claims_that_may_rest_on_earlier_turns_are_unconfirmed(tmp_path):
    record = {"input": [user(text("Where?")), assistant(text(f"P-9.{footer(found=True)}"))]}
    assert codes(record) == ["found-without-retrieval", "cited-not-retrieved"]
    late = record | {"previous_response_id": "resp_1"}
    report = onrecord.validate(write(tmp_path / "a.jsonl", lines(late)))
    assert (report.codes, report.unconfirmed) == ({}, 2)


def test_every_report_counts_what_is_unconfirmed(tmp_path):
    for name in ("a.jsonl", "b.jsonl"):
        write(tmp_path / name, lines(passing({"id": "K1LN7"}, previous_response_id="resp_1")))
    with ThreadPoolExecutor(2) as executor:
        assert onrecord.validate(tmp_path, executor=executor).unconfirmed == 2
    assert json.loads(run("validate", tmp_path, "--format", "json")[1])["unconfirmed"] == 2
    status, out, _ = run("validate", tmp_path, "--strict")
    assert (status, out.split("; ")[-1]) == (0, "2 ids or claims unconfirmed\n")


def test_many_ids_in_much_text():
    ids = [f"pot{number}x" for number in range(20_000)] + ["1" * size for size in range(4, 300)]
    record = passing(
        {"ids": [*ids, "pot7y"]},
        user(text(" ".join(ids[:9000]) + "".join(ids[9000:]) + "1" * 200_000)),
    )
    (finding,) = onrecord.check(record)
    assert '"pot7y"' in finding.message


def test_many_ids_that_end_in_one_another():
    ones = ["1" * size for size in [*range(4, 400), 100_000]]
    earlier = user(text("x" + "1" * 20 + "y"))
    found = onrecord.check(passing({"ids": ones}, earlier))
    assert [finding.code for finding in found] == NOT_SEEN * (len(ones) - len(range(4, 21)))
