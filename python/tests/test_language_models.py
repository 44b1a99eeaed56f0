import pytest
import torch
from inputs import SENTENCES
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import (
    DataCollatorForLanguageModeling,
    GPT2Config,
    GPT2LMHeadModel,
    LlamaConfig,
    LlamaForCausalLM,
    PreTrainedTokenizerFast,
)

from batchmill.torch import BatchDataset, to_causal_lm


@pytest.fixture(scope="module")
def model():
    torch.manual_seed(0)
    config = LlamaConfig(
        vocab_size=16,
        hidden_size=16,
        intermediate_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        # Weights this large make the loss depend clearly on what each token attends to.
        initializer_range=0.5,
    )
    return LlamaForCausalLM(config).eval()


def collator_loss(model, sentences, words):
    """The loss on what Hugging Face's own tokenizer and collator make of the sentences."""
    core = Tokenizer(models.WordLevel({"[PAD]": 15, **words.entries("token")}, "[PAD]"))
    core.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=core, pad_token="[PAD]")
    rows = [tokenizer(" ".join(sentence), return_token_type_ids=False) for sentence in sentences]
    return model(**DataCollatorForLanguageModeling(tokenizer, mlm=False)(rows)).loss.item()


def losses(model, dataset):
    return [model(**batch).loss.item() for batch in dataset]


def test_padded_batches_give_the_collator_s_loss(model, stream, out):
    padded = stream("padded")
    for source in [padded, stream(out / "mxnet-style")]:
        words = source.dictionary()
        expected = [collator_loss(model, SENTENCES[i : i + 6], words) for i in (0, 6, 12)]
        assert losses(model, BatchDataset(source, to_causal_lm)) == pytest.approx(expected, 1e-5)
    # With the feed's defaults, the job's own tensors do as they are.
    assert losses(model, BatchDataset(padded)) == losses(model, BatchDataset(padded, to_causal_lm))


def test_a_packed_batch_gives_the_loss_of_its_sentences_apart(model, stream, out):
    source = stream(out / "packed")
    (batch,) = BatchDataset(source, to_causal_lm)
    assert len(batch["input_ids"]) < len(SENTENCES) / 2
    expected = collator_loss(model, SENTENCES, source.dictionary())
    assert model(**batch).loss.item() == pytest.approx(expected, 1e-5)
    (tensors,) = BatchDataset(source)
    assert tensors["cu_seqlens"].dtype == torch.int32


@pytest.mark.parametrize("feed", ["words", "padded-words", "packed-words"])
def test_one_token_sentences_give_a_loss_of_zero_and_teach_nothing(model, stream, out, feed):
    (batch,) = BatchDataset(stream(out / feed), to_causal_lm)
    gpt2 = GPT2LMHeadModel(GPT2Config(vocab_size=16, n_embd=8, n_layer=1, n_head=2))
    for each in [model, gpt2]:
        loss = each(**batch).loss
        assert loss.item() == 0
        # Every parameter needs a gradient, or DistributedDataParallel fails at the next step.
        gradients = torch.autograd.grad(loss, list(each.parameters()))
        assert not any(gradient.any() for gradient in gradients)
