"""A behavioural test of the demos: short opinions whose label follows from their frame.

After Ribeiro, Wu, Guestrin and Singh, "Beyond Accuracy: Behavioral Testing of NLP Models with
CheckList", 2020. No sentence of the samples has one of these frames.
"""

import random
from collections import defaultdict
from typing import NamedTuple

from textcnn.classifier import Classifier

CASES_PER_FRAME = 8
CLASSES = {"en": {"+": "positive", "-": "negative"}, "zh": {"+": "好评", "-": "差评"}}
WORDS = {
    "en": {
        "thing": "film hotel phone meal book service app course sofa concert printer trip",
        "good": "good great nice pleasant impressive enjoyable reliable useful satisfying helpful",
        "bad": "bad terrible poor disappointing boring dreadful horrible useless frustrating dull",
    },
    "zh": {
        "thing": "电影 酒店 手机 晚餐 小说 服务 软件 课程 沙发 演出 耳机 行程",
        "good": "好 棒 满意 舒服 靠谱 实用 精彩 划算 理想 出色",
        "bad": "差 糟糕 失望 难受 无聊 麻烦 烂 坑 敷衍 粗糙",
    },
}
# Each frame starts with its label.
FRAMES = {
    "en": {
        "negation": [
            "- The {thing} is not {good}.",
            "+ The {thing} is not {bad}.",
            "- To be honest, that {thing} wasn't {good} at all.",
            "+ To be honest, that {thing} wasn't {bad} at all.",
            "- We all agreed that it was not a {good} {thing}.",
            "+ We all agreed that it was not a {bad} {thing}.",
            "- Their {thing} has never been {good}.",
            "+ Their {thing} has never been {bad}.",
            "- There is nothing {good} about their {thing}.",
            "+ There is nothing {bad} about their {thing}.",
            "- I expected a {good} {thing}, and it is not {good}.",
            "+ In the end the {thing} isn't {bad}, it is {good}.",
            "- I don't think that their {thing} is {good}.",
            "+ I didn't dislike their {thing}.",
            "- I didn't enjoy their {thing}.",
            "+ We have had no problems with their {thing}.",
        ],
        "contrast": [
            "- The {thing} seemed {good}, but it was {bad}.",
            "+ The {thing} seemed {bad}, but it was {good}.",
            "- Their first {thing} was {good}, but this one is {bad}.",
            "+ Their first {thing} was {bad}, but this one is {good}.",
            "- People call the {thing} {good}, but I found it {bad}.",
            "+ People call the {thing} {bad}, but I found it {good}.",
            "- Parts of it are {good}, yet overall the {thing} is {bad}.",
            "+ Parts of it are {bad}, yet overall the {thing} is {good}.",
            "- A {thing} that starts out {good} but ends up {bad}.",
            "+ A {thing} that starts out {bad} but ends up {good}.",
            "- Although some of it is {good}, the {thing} is really {bad}.",
            "+ Although some of it is {bad}, the {thing} is really {good}.",
        ],
        "degree": [
            "+ Their {thing} is extremely {good}.",
            "- Their {thing} is extremely {bad}.",
            "+ I would say the {thing} was fairly {good}.",
            "- I would say the {thing} was fairly {bad}.",
            "- The {thing} is not very {good}.",
            "+ The {thing} is not too {bad}.",
            "- Frankly, the {thing} was hardly {good}.",
            "+ Frankly, the {thing} was not that {bad}.",
            "- My last {thing} was far from {good}.",
            "+ My last {thing} was far from {bad}.",
            "- That {thing} was less {good} than we hoped.",
            "+ That {thing} could not be more {good}.",
        ],
    },
    "zh": {
        "negation": [
            "- 这次的{thing}不{good}",
            "+ 这次的{thing}不{bad}",
            "- 说实话，他家的{thing}一点也不{good}",
            "+ 说实话，他家的{thing}一点也不{bad}",
            "- 大家都觉得{thing}并不{good}",
            "+ 大家都觉得{thing}并不{bad}",
            "- 他家的{thing}从来不{good}",
            "+ 他家的{thing}从来不{bad}",
            "- 昨天的{thing}算不上{good}",
            "+ 昨天的{thing}算不上{bad}",
            "- 我不觉得他家的{thing}{good}",
            "+ 他家的{thing}没有让人失望",
            "- 我和家人都不喜欢他家的{thing}",
            "+ 我和家人都不讨厌他家的{thing}",
            "- 他家的{thing}没有任何优点",
            "+ 他家的{thing}没有任何问题",
        ],
        "contrast": [
            "- {thing}看起来{good}，但其实很{bad}",
            "+ {thing}看起来{bad}，但其实很{good}",
            "- 上次的{thing}很{good}，但是这次很{bad}",
            "+ 上次的{thing}很{bad}，但是这次很{good}",
            "- 别人说{thing}很{good}，可我觉得很{bad}",
            "+ 别人说{thing}很{bad}，可我觉得很{good}",
            "- 有些地方挺{good}，不过{thing}整体很{bad}",
            "+ 有些地方挺{bad}，不过{thing}整体很{good}",
            "- {thing}一开始很{good}，后来却很{bad}",
            "+ {thing}一开始很{bad}，后来却很{good}",
            "- 虽然有一部分很{good}，但{thing}真的{bad}",
            "+ 虽然有一部分很{bad}，但{thing}真的{good}",
        ],
        "degree": [
            "+ 他家的{thing}极其{good}",
            "- 他家的{thing}极其{bad}",
            "+ 要我说，{thing}比较{good}",
            "- 要我说，{thing}比较{bad}",
            "- 这次的{thing}不是很{good}",
            "+ 这次的{thing}不是很{bad}",
            "- 坦白讲，{thing}不太{good}",
            "+ 坦白讲，{thing}没那么{bad}",
            "- 昨天的{thing}不怎么{good}",
            "+ 昨天的{thing}不算太{bad}",
            "- 他家的{thing}还不够{good}",
            "+ 他家的{thing}{good}得不得了",
        ],
    },
}


class Case(NamedTuple):
    capability: str
    text: str
    label: str


def cases(language: str) -> list[Case]:
    """The same every time."""
    chance, found = random.Random(0), []
    for capability, frames in FRAMES[language].items():
        for frame in frames:
            words = {
                slot: chance.sample(choices.split(), CASES_PER_FRAME)
                for slot, choices in WORDS[language].items()
            }
            for filling in zip(*words.values(), strict=True):
                text = frame[2:].format_map(dict(zip(words, filling, strict=True)))
                found.append(Case(capability, text, CLASSES[language][frame[0]]))
    return found


def passed(classifier: Classifier, language: str) -> dict[str, float]:
    """The share of right answers for each capability, and for "all"."""
    asked, right = cases(language), defaultdict(list)
    for case, said in zip(asked, classifier.predict([case.text for case in asked]), strict=True):
        for group in (case.capability, "all"):
            right[group].append(said.labels == [case.label])
    return {group: sum(answers) / len(answers) for group, answers in right.items()}
