import pytest
import torch
from inputs import ANSWERS, SENTENCES
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import (
    DataCollatorForLanguageModeling,
    DataCollatorWithFlattening,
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


def loss_per_document(model, records):
    total = count = 0
    for record in records:
        tensors = {name: torch.tensor([values]) for name, values in record.items()}
        predicted = (tensors["labels"][:, 1:] != -100).sum().item()
        total += model(**tensors).loss.item() * predicted
        count += predicted
    return total / count


@pytest.mark.parametrize("feed", ["answers", "packed-answers", "flat-answers"])
@pytest.mark.parametrize("flatten", [False, True])
def test_given_labels_give_the_loss_of_each_document_alone(model, stream, out, feed, flatten):
    (batch,) = stream(out / feed)
    loss = model(**to_causal_lm(batch, flatten=flatten)).loss.item()
    assert loss == pytest.approx(loss_per_document(model, ANSWERS), 1e-5)


@pytest.mark.parametrize(("feed", "flatten"), [("flat-answers", False), ("answers", True)])
def test_a_flat_batch_is_what_the_flattening_collator_gives(stream, out, feed, flatten):
    (batch,) = stream(out / feed)
    arguments = to_causal_lm(batch, flatten=flatten)
    assert arguments.pop("use_cache") is False
    expected = DataCollatorWithFlattening(return_flash_attn_kwargs=True)(ANSWERS)
    torch.testing.assert_close(arguments, expected, rtol=0, atol=0)


def test_labels_that_the_trainer_has_masked_stay_masked(stream, out):
    (batch,) = stream(out / "packed")
    before = to_causal_lm(batch)["labels"]
    batch["labels"][0, 1] = -100
    assert (to_causal_lm(batch)["labels"] != before).nonzero().tolist() == [[0, 1]]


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
