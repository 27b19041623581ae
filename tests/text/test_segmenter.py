import os
import random
import subprocess
import sys

from textcnn import paths
from textcnn.text.segmenter import cut_runs

SENTENCES = [
    "他来到了网易杭研大厦", "小明硕士毕业于中国科学院计算所", "南京市长江大桥",
    "结婚的和尚未结婚的", "这家店的黄焖鸡绝绝子", "鑫", "龘龘龘",
]  # fmt: skip


def test_the_words_are_those_of_jieba_with_its_whole_dictionary():
    import jieba

    stock = jieba.Tokenizer()
    stock.FREQ, stock.total = stock.gen_pfdict(stock.get_dict_file())
    stock.initialized = True
    chance = random.Random(0)
    common = [word for word, count in stock.FREQ.items() if count > 200 and min(word) >= "一"]
    runs = SENTENCES + ["".join(chance.choices(common, k=6))[1:] for _ in range(1500)]
    assert [next(cut_runs([run])) for run in runs] == [stock.lcut(run) for run in runs]


def test_rare_characters_are_cut_as_stored_runs_cut_them():
    assert list(cut_runs(["二〇〇八年", "㐀㐁"])) == [["二", "〇〇", "八年"], ["㐀㐁"]]


def test_jieba_writes_nothing_and_says_nothing(tmp_path):
    code = (
        "from textcnn.text.segmenter import cut_runs; assert len(next(cut_runs(['手机很好']))) == 3"
    )
    places = dict.fromkeys(["HOME", "TMPDIR", "TEXTCNN_HOME", "XDG_CACHE_HOME"], str(tmp_path))
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=paths.ROOT, env=os.environ | places, capture_output=True
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert not list(tmp_path.iterdir())
