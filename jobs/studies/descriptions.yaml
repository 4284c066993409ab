# How many descriptions a training sample holds. Validation always asks one at a time.
recipe: ../grounding_tiny.yaml
seeds: [0, 1]
variants:
  one: {data.prompt_descriptions: [1, 1]}
  ten: {data.prompt_descriptions: [10, 10]}
  one_to_ten: {data.prompt_descriptions: [1, 10]}
rooms:
  settings:
    preset: small
    task: grounding
