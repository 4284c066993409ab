"""Everyday things that compete with the user's classes, so that a sofa is not called a bed for want of a better name."""

# Each is a whole, concrete thing. A vague word such as "furniture" would outscore the right name.
BACKGROUND_CLASSES = (
    *("wall", "floor", "ceiling", "door", "window", "curtain", "blinds", "stairs", "pillar", "radiator", "rug"),
    *("ceiling light", "light switch", "power outlet", "air vent", "door handle", "fireplace", "mirror", "picture"),
    *("whiteboard", "sign", "clock", "bed", "sofa", "chair", "stool", "bench", "ottoman", "table", "desk", "cabinet"),
    *("drawer", "wardrobe", "shelf", "countertop", "pillow", "blanket", "towel", "clothes", "shoe", "bag", "backpack"),
    *("suitcase", "basket", "cardboard box", "trash can", "bucket", "lamp", "plant", "vase", "candle", "toy", "ball"),
    *("teddy bear", "refrigerator", "oven", "microwave", "dishwasher", "washing machine", "sink", "faucet", "toilet"),
    *("bathtub", "coffee maker", "kettle", "toaster", "cooking pot", "bowl", "plate", "cup", "bottle", "can", "jar"),
    *("food", "paper towel", "television", "monitor", "laptop", "keyboard", "computer mouse", "telephone", "printer"),
    *("speaker", "remote control", "game controller", "camera", "cable", "fan", "book", "paper", "pen", "guitar"),
    *("piano", "ladder", "cart", "bicycle", "fire extinguisher", "exercise machine", "game table", "person", "dog"),
)
