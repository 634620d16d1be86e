"""The examples of counts that are not words find what was planted."""

import re
import runpy
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_visual_words_give_each_textures_share(capsys):
    runpy.run_path(str(EXAMPLES / "visual_words.py"), run_name="__main__")
    found = re.findall(r"topic (\d), .* off by ([\d.]+)", capsys.readouterr().out)
    assert sorted(topic for topic, _ in found) == ["0", "1", "2"]
    # Guessing a third for every image is off by 0.3.
    assert max(float(error) for _, error in found) < 0.05


def test_adjacency_rows_give_the_communities_and_their_brokers(capsys):
    runpy.run_path(str(EXAMPLES / "communities.py"), run_name="__main__")
    out = capsys.readouterr().out
    assert float(re.search(r"index\): ([\d.]+)", out)[1]) > 0.95
    assert out.count("broker") >= 4
