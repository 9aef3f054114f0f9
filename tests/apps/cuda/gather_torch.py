"""Trains a small model in PyTorch, partly through a graph. With "bad", one index is wild."""
import sys

import torch

torch.manual_seed(1)
table = torch.nn.Embedding(1000, 64).cuda()
layer = torch.nn.Linear(64, 10).cuda()
optimizer = torch.optim.SGD([*table.parameters(), *layer.parameters()], lr=0.1)
counter = torch.zeros(8, device="cuda")
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    counter += 1

for step in range(3):
    indices = torch.arange(999, -1, -1)
    if sys.argv[1] == "bad" and step == 2:
        indices[613] = 2000000000

    graph.replay()
    vectors = table(indices.cuda())  # at fault
    loss = layer(vectors).square().mean()
    loss.backward()
    optimizer.step()
print(round(loss.item(), 4), counter.sum().item())
