import random
import subprocess

import pytest

from textcnn.text import segmenter

SENTENCES = [
    "他来到了网易杭研大厦", "小明硕士毕业于中国科学院计算所", "南京市长江大桥",
    "结婚的和尚未结婚的", "这家店的黄焖鸡绝绝子", "鑫", "龘龘龘",
]  # fmt: skip


def test_the_words_are_those_of_jieba():
    import jieba

    stock = jieba.Tokenizer()
    stock.FREQ, stock.total = stock.gen_pfdict(stock.get_dict_file())
    stock.initialized = True
    chance = random.Random(0)
    common = [word for word, count in stock.FREQ.items() if count > 200 and min(word) >= "一"]
    runs = SENTENCES + ["".join(chance.choices(common, k=6))[1:] for _ in range(1500)]
    assert list(segmenter.cut_runs(runs)) == [stock.lcut(run) for run in runs]


@pytest.mark.parametrize("helper_starts", [True, False])
def test_a_second_process_changes_nothing(helper_starts, monkeypatch):
    expected, run, answers = list(segmenter.cut_runs(SENTENCES)), subprocess.run, []

    def watched(*arguments, **options):
        if not helper_starts:
            raise OSError
        answers.append(run(*arguments, **options))
        return answers[0]

    monkeypatch.setattr(segmenter, "_WORTH_A_PROCESS", 0)
    monkeypatch.setattr(segmenter.os, "cpu_count", lambda: 2)
    monkeypatch.setattr(subprocess, "run", watched)
    assert list(segmenter.cut_runs(SENTENCES)) == expected
    assert len(answers) == helper_starts
