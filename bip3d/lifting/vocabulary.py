"""Everyday things that compete with the user's classes, so that a sofa is not called a bed for want of its own name."""

# Each is a whole, concrete thing. A vague word such as "furniture" or "bag" would outscore the right name.
_BY_KIND = """
    wall, floor, ceiling, door, window, curtain, blinds, stairs, pillar, radiator, rug, fireplace
    ceiling light, light switch, power outlet, air vent, door handle, mirror, picture, poster, whiteboard, sign, clock
    bed, sofa, chair, stool, bench, ottoman, table, desk, cabinet, drawer, wardrobe, shelf, countertop
    pillow, blanket, towel, clothes, shoe, hat, backpack, suitcase, plastic bag, basket, cardboard box, tissue box
    trash can, bucket, broom, lamp, plant, flower pot, vase, candle, toy, ball, teddy bear
    refrigerator, oven, microwave, dishwasher, washing machine, sink, faucet, toilet, bathtub
    coffee maker, kettle, toaster, cooking pot, bowl, plate, tray, cup, bottle, can, jar, food, paper towel
    television, monitor, laptop, keyboard, mouse, telephone, printer, speaker, headphones, remote control
    game controller, camera, cable, fan, book, magazine, folder, paper, pen, guitar, piano
    ladder, cart, bicycle, fire extinguisher, exercise machine, pool table, foosball table, person, dog
"""
BACKGROUND_CLASSES = tuple(name.strip() for line in _BY_KIND.strip().splitlines() for name in line.split(","))
