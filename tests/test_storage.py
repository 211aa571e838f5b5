import os

import pytest

from dokhae import InputError
from dokhae.storage import claim_folder, replacing


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    target = tmp_path / "out.json"
    target.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(target) as file:
        file.write_text("half")
        raise KeyboardInterrupt
    assert (target.read_text(), list(tmp_path.iterdir())) == ("old", [target])


def test_replacing_keeps_permissions_and_links(tmp_path):
    target, link = tmp_path / "out.json", tmp_path / "link.json"
    target.touch(0o600)
    link.symlink_to(target)
    with replacing(link) as file:
        file.write_text("new")
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o600)


def test_inputs_folders_and_devices_are_never_replaced(tmp_path):
    source, link = tmp_path / "in.json", tmp_path / "link.json"
    source.touch()
    link.symlink_to(source)
    for target in (source, link, tmp_path, os.devnull, "/dev/stdout", "-"):
        with pytest.raises(InputError), replacing(target, [source]):
            pass


def test_only_new_empty_or_our_own_folders_are_claimed(tmp_path):
    ours = claim_folder(tmp_path / "a" / "b", "reader", 1)
    assert claim_folder(ours, "reader", 1) == ours
    with pytest.raises(InputError, match="holds a dokhae reader"):
        claim_folder(ours, "index", 1)
    with pytest.raises(InputError, match="not ours"):
        claim_folder(tmp_path, "reader", 1)
