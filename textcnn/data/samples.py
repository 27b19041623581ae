"""The small data sets that come with the app. All are model-written and model-labelled."""

from dataclasses import dataclass
from pathlib import Path

from textcnn import paths
from textcnn.data.dataset import Dataset
from textcnn.messages import N_, UserError


@dataclass(frozen=True)
class Sample:
    name: str
    title: str
    summary: str
    language: str

    @property
    def path(self) -> Path:
        return paths.ASSETS / "samples" / f"{self.name}.tsv"


SAMPLES = {
    sample.name: sample
    for sample in (
        Sample(
            "opinions-en",
            N_("English opinions"),
            N_("Everyday opinions, positive or negative."),
            "en",
        ),
        Sample(
            "opinions-zh",
            N_("Chinese opinions"),
            N_("Everyday opinions, positive or negative."),
            "zh",
        ),
        Sample("headlines-zh", N_("Chinese headlines"), N_("News headlines in four topics."), "zh"),
    )
}


def load_sample(name: str) -> Dataset:
    if name not in SAMPLES:
        raise UserError(
            'There is no sample "{name}". The samples are: {names}.',
            name=name,
            names=", ".join(SAMPLES),
        )
    lines = SAMPLES[name].path.read_text(encoding="utf-8").strip().split("\n")[1:]
    labels, texts = zip(*(line.split("\t", 1) for line in lines), strict=True)
    return Dataset.from_texts(name, texts, labels)
