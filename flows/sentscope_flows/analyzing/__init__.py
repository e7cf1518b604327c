"""What `sentscope analyze` settles before it makes a workspace: what the file holds, and the sizes that fit."""
