"""A label is as large as the number of classes. After github.com/pytorch/pytorch/issues/5916."""
import torch

scores = torch.zeros(8, 3).cuda()
labels = torch.tensor([0, 1, 2, 1, 0, 3, 2, 1]).cuda()  # uploads
loss = torch.nn.functional.nll_loss(scores, labels)  # at fault
print(loss.item())
