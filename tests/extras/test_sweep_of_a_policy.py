import pytest
import torch

from hingeline import HingelineError, sweep


def test_a_checkpoint_knows_a_network_by_its_weights(tmp_path):
    def study_of(seed):
        torch.manual_seed(seed)
        network = torch.nn.Linear(1, 1)
        return lambda cases: {"y": network(torch.ones(len(cases), 1)).detach().numpy()}

    first, same, other = study_of(0), study_of(0), study_of(1)
    assert sweep(first, checkpoint=tmp_path)["y"] == sweep(same, checkpoint=tmp_path)["y"]
    with pytest.raises(HingelineError, match=r"has changed .*\(network\)"):
        sweep(other, checkpoint=tmp_path)
