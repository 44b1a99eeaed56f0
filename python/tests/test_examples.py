import sys

import chat
import classifier
import language_model
import link_prediction
import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, trainers
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast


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
def test_the_chat_model_learns_to_stop(monkeypatch, tmp_path):
    core = Tokenizer(models.BPE())
    core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    core.train_from_iterator(
        chat.conversations(),
        trainers.BpeTrainer(
            initial_alphabet=alphabet, special_tokens=["<end>"], show_progress=False
        ),
    )
    PreTrainedTokenizerFast(tokenizer_object=core, eos_token="<end>").save_pretrained(tmp_path)
    torch.manual_seed(0)
    config = LlamaConfig(
        vocab_size=core.get_vocab_size(),
        hidden_size=256,
        intermediate_size=256,
        num_hidden_layers=1,
        num_attention_heads=4,
        eos_token_id=0,
    )
    LlamaForCausalLM(config).save_pretrained(tmp_path)
    monkeypatch.setenv("MODEL", str(tmp_path))
    monkeypatch.setenv("MODEL_FOLDER", "")
    untrained, trained = chat.main()
    assert trained > 10 * untrained


@pytest.mark.integration
def test_the_classifier_finds_the_rare_class():
    assert min(classifier.main().values()) > 0.7
