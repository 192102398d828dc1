"""DINOv2-small's sizes, apart from its graph so that a run need not import ONNX."""

LAYERS, HEADS, WIDTH = 12, 6, 384
PATCH, TRAINED_GRID = 14, 37  # pixels along a patch, and patches along a training picture
