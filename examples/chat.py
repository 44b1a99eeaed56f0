"""Teaches a base model to answer and then stop, with Hugging Face's Trainer.

The input has a conversation per line. The variable MODEL names another model or its folder.
"""

import itertools
import json
import os
import random
import tempfile
from pathlib import Path

import job
import torch
from huggingface_hub import snapshot_download
from transformers import AutoModelForCausalLM, Trainer, TrainingArguments

from batchmill import BatchStream
from batchmill.torch import BatchDataset, to_causal_lm

STEPS = 20
TEST_BATCHES = 4


def conversations():
    """Questions on what animals eat, in one or two turns."""
    draw = random.Random(0)
    foods = {"cat": "fish", "mouse": "cheese", "horse": "hay", "bear": "honey", "hen": "corn"}
    for _ in range(600):
        messages = []
        for animal in draw.sample(list(foods), draw.randint(1, 2)):
            looks = draw.choice(["old", "small", "grey", "clever", "tired"])
            messages += [
                {"role": "user", "content": f"What does the {looks} {animal} eat?"},
                {"role": "assistant", "content": f"The {animal} eats {foods[animal]}."},
            ]
        yield json.dumps({"messages": messages})


@torch.no_grad()
def chance_of_stopping(model, stream: BatchStream) -> float:
    """The mean probability that the model gives its end token where a held-out answer ends."""
    model.eval()
    end, chances = model.config.eos_token_id, []
    for batch in itertools.islice(BatchDataset(stream, to_causal_lm), TEST_BATCHES):
        batch = {
            name: each.to(model.device) if torch.is_tensor(each) else each
            for name, each in batch.items()
        }
        before_end = batch["labels"][0, 1:] == end
        chances.append(model(**batch).logits[0, :-1][before_end].softmax(-1)[:, end])
    return torch.cat(chances).mean().item()


def main() -> tuple[float, float]:
    folder = os.getenv("MODEL", "distilbert/distilgpt2")
    if not Path(folder).is_dir():
        folder = snapshot_download(
            folder, allow_patterns=["*.json", "*.safetensors"], ignore_patterns=["*/*"]
        )
    os.environ["MODEL_FOLDER"] = str(Path(folder).resolve())
    with (
        job.output_of(__file__, __doc__, conversations, ".jsonl") as output,
        tempfile.TemporaryDirectory() as scratch,
    ):
        model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
        before = chance_of_stopping(model, BatchStream(output, "test"))
        settings = TrainingArguments(
            scratch,
            max_steps=STEPS,
            learning_rate=2e-4,
            logging_steps=5,
            save_strategy="no",
            # Each item of the dataset is a whole batch, which the Trainer must not cut or join.
            per_device_train_batch_size=1,
            accelerator_config={"dispatch_batches": False},
            remove_unused_columns=False,
            dataloader_pin_memory=False,
        )
        batches = BatchDataset(BatchStream(output, "train"), to_causal_lm)
        Trainer(
            model, settings, train_dataset=batches, data_collator=lambda items: items[0]
        ).train()
        after = chance_of_stopping(model, BatchStream(output, "test"))
    print(f"chance of stopping after a held-out answer: {after:.3f} (untrained: {before:.3f})")
    return before, after


if __name__ == "__main__":
    main()
