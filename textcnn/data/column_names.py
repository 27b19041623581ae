"""What the name of a column says about its contents."""

import re
import unicodedata
from functools import lru_cache

_TEXT = """text texts sentence sentences review reviews comment comments content body message tweet
    feedback utterance document phrase description question query answer
    问题 問題 文本 文字 内容 內容 评论 評論 句子 正文 留言 反馈 描述 短信"""
_MAYBE_TEXT = """title headline subject summary abstract post input
    标题 標題 摘要 评价 評價"""
_LABEL = "label labels class classes target y 标签 標籤 类别 類別 分类 分類"
_MAYBE_LABEL = """category categories cat sentiment polarity topic topics tag tags intent emotion
    emotions rating stars star score type genre 情感 情绪 情緒 类型 類型 主题 主題 评分 評分 星级
    意图 极性"""
_OTHER = """id idx index no uuid date time timestamp created year url link user username author name
    annotator email split fold lang language source confidence count 序号 序號 编号 編號 日期
    时间 時間 用户 作者 姓名 链接 来源"""


@lru_cache(maxsize=4096)
def _words(name: str) -> tuple[str, ...]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name[:80]))
    return tuple(re.findall(r"[^\W\d_]+", spaced.casefold()))


def _is(name: str, known: str) -> bool:
    return len(words := _words(name)) == 1 and words[0] in known.split()


def _has(name: str, known: str) -> bool:
    """Chinese has no spaces, so there a part of a word counts."""
    words = _words(name)
    return any(
        each in words if each.isascii() else any(each in word for word in words)
        for each in known.split()
    )


def is_known(name: str) -> bool:
    """Whether a cell is plainly a column's name, rather than a short text that mentions one."""
    everything = " ".join((_TEXT, _MAYBE_TEXT, _LABEL, _MAYBE_LABEL))
    if _is(name, everything + " id 序号 编号"):
        return not re.search(r"\d|[.!?。！？]$", name)
    return bool(re.fullmatch(r"[A-Za-z]+_\w+", name)) and _has(name, everything)


def is_bookkeeping(name: str) -> bool:
    """An id, a date, an author and the like."""
    words = _words(name)
    ends_in_text = bool(words) and words[-1].endswith(tuple(_TEXT.split()))  # user_review
    return len(words) <= 4 and _has(name, _OTHER) and not (_has(name, _LABEL) or ends_in_text)


def text_rank(name: str) -> int:
    if _is(name, _TEXT):
        return 2
    if is_bookkeeping(name) or _has(name, _LABEL):
        return -1
    return int(_has(name, _TEXT) and not _has(name, _MAYBE_TEXT))


def label_rank(name: str) -> int:
    if _is(name, _LABEL):
        return 2
    if _has(name, _MAYBE_LABEL) and _words(name)[-1] in ("id", "name"):
        return 1
    return -1 if is_bookkeeping(name) else int(_has(name, f"{_LABEL} {_MAYBE_LABEL}"))
