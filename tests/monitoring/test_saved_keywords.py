from textklas.wordlists import read_word_groups


def test_topics_become_a_keywords_file_that_trains_and_is_never_replaced(
    command, write_csv, topics, tmp_path
):
    write_csv("posts.csv", text=topics.texts)
    arguments = ["monitor", "sentimen", "posts.csv", "--topics", "3", "--save-keywords", "k.toml"]
    found = command(*arguments, "--json").json()["topics"]
    assert list(read_word_groups(tmp_path / "k.toml").values()) == [
        *(t["words"] for t in found),
        [],
    ]
    assert command("train", "posts.csv", "--keywords", "k.toml").code == 0
    assert "Give a new name" in command(*arguments).err
    assert "no use with --topics 0" in command(*arguments, "--topics", "0").err
