# What late fusion costs in top-1. Each run trains its own detector first, since a model keeps its fusion.
recipe: ../det_tiny_seeded.yaml
settings:
  task: grounding
  init.detect_first: 3.0
  train.steps: 31000
seeds: [0, 1]
variants:
  early: {}
  late: {model.fusion: late, model.decoder.rerank: false}
  # Reranking needs the relation head. On generated rooms, all variants have that.
  late_reranked: {model.fusion: late, model.decoder.relations: true, model.decoder.rerank: true}
  late_4_prompts: {model.fusion: late, model.decoder.rerank: false, data.prompts: 4, data.prompt_descriptions: [1, 3]}
rooms:
  settings:
    preset: small_seeded
    task: grounding
    data.val_rooms: 200
