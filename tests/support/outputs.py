from experiments.systems.outputs.reading import Answer
from experiments.systems.outputs.uploading import Upload, add_output
from reg_core.evaluation.output_files import expressions_in
from reg_core.evaluation.outputs import output_of


def parse_output(content, examples, system):
    return output_of(expressions_in("output.txt", content.encode(), len(examples)), examples, system)


def uploaded_run(project, name, texts, expressions):
    return add_output(
        project, Upload(name, texts), [Answer(each, line=str(n)) for n, each in enumerate(expressions, 1)]
    )[0]
