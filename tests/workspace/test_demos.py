import re

import pytest

from benchmarks import behaviour
from textcnn.data.samples import load_sample

# What may fill a slot: up to three words, or four characters.
ANY_FILLING = {"en": r"\w+( \w+){0,2}", "zh": r"\w{1,4}"}


def bare(text, language):
    return {"en": " ", "zh": ""}[language].join(re.findall(r"[\w{}]+", text.lower()))


@pytest.mark.parametrize("language", ["en", "zh"])
def test_no_frame_of_the_behavioural_test_is_in_the_samples(language):
    frames = [
        bare(frame, language) for each in behaviour.FRAMES[language].values() for frame in each
    ]
    pattern = re.compile(
        "|".join(frames).format_map(dict.fromkeys(behaviour.WORDS[language], ANY_FILLING[language]))
    )
    assert all(pattern.fullmatch(bare(case.text, language)) for case in behaviour.cases(language))
    texts = load_sample(f"opinions-{language}").texts
    assert [text for text in texts if pattern.fullmatch(bare(text, language))] == []
