"""For each line of input, prints the seconds that a small transformer's training steps take."""
import sys
import time

import torch

layer = torch.nn.TransformerEncoderLayer(512, 8, batch_first=True)
model = torch.nn.TransformerEncoder(layer, 4).cuda()
optimizer = torch.optim.AdamW(model.parameters())
batch = torch.randn(32, 128, 512, device="cuda")


def train(steps):
    start = time.perf_counter()
    for _ in range(steps):
        optimizer.zero_grad()
        model(batch).square().mean().backward()
        optimizer.step()
    torch.cuda.synchronize()
    return time.perf_counter() - start


for _ in sys.stdin:
    print(train(50), flush=True)
