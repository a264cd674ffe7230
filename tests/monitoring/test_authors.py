import pyarrow as pa

from textklas.monitoring.feed import Feed
from textklas.monitoring.options import MonitorOptions
from textklas.monitoring.sources import account_names
from textklas.tables import Columns, open_table


def test_handle_is_taken_from_a_printed_object():
    names = {
        '{"name": "Budi S", "screen_name": "budi"}': "budi",
        "{'created': datetime.datetime(2020, 1, 1), 'userName': '@ani'}": "ani",
        '{"username": null, "name": "Ma\'ruf \\u00e9"}': "Ma'ruf é",
        '{"id": 1}': "",
        "{budi}": "{budi}",
        None: "",
    }
    assert account_names(pa.array(list(names))).to_pylist() == list(names.values())


def test_nested_user_is_the_author(tmp_path):
    path = tmp_path / "posts.jsonl"
    path.write_text('{"text": "a", "user": {"id": 1, "username": "budi"}}\n')
    (posts,) = Feed(open_table(path), Columns(["text"], []), MonitorOptions())
    assert posts["author"].to_pylist() == ["budi"]
