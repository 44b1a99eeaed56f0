import sys

import classifier
import language_model
import link_prediction
import pytest
import torch


@pytest.fixture(autouse=True)
def no_arguments(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["example"])


def test_auc_counts_ordered_pairs_and_half_the_ties():
    scores, labels = torch.tensor([3.0, 1, 1, 2]), torch.tensor([1, 1, 0, 0])
    assert link_prediction.auc(scores, labels) == 2.5 / 4


@pytest.mark.integration
def test_the_link_predictor_learns():
    assert link_prediction.main() > 0.9


@pytest.mark.integration
def test_the_language_model_learns():
    untrained, trained = language_model.main()
    # The made-up grammar allows no better than 2.86.
    assert trained < 3.5 < 15 < untrained


@pytest.mark.integration
def test_the_classifier_finds_the_rare_class():
    assert min(classifier.main().values()) > 0.7
