"""What an implementation's outputs must match."""

import random

from fantosoc.catalog.c_function import RETURN, CallOperation
from fantosoc.catalog.function import Operation, Values
from fantosoc.errors import CheckFailed


class Reference:
    """A Python model. targets/built_reference.py has the other kind, which is compiled."""

    name = "model"  # as rows give it
    description = "the Python model"

    def __init__(self, operation: Operation) -> None:
        self.operation = operation
        self.usual_draws: dict[str, list[int]] = {}  # the latest, by operation

    def of(self, operation: Operation, inputs: Values, warm_ups: int = 0) -> Values:
        """The outputs of any operation of the same function."""
        return operation.reference(inputs, warm_ups)

    def outputs(self, inputs: Values, warm_ups: int = 0) -> Values:
        return self.of(self.operation, inputs, warm_ups)

    def inputs(self, length: int, source: random.Random) -> Values:
        """Random ones that the call accepts, such as a ciphertext with its right tag."""
        return self.operation.valid_inputs(length, source, self)

    def succeeding(self, operation: Operation, inputs: Values) -> Values:
        """The outputs of a call that must return 0."""
        outputs = self.of(operation, inputs)
        if any(outputs[RETURN]):
            raise CheckFailed(
                f"{operation.function.name} {operation.name} reports a failure on valid inputs, "
                f"in {self.description}."
            )
        return outputs

    def draws(self, operation: CallOperation, inputs: Values) -> list[int]:
        """The size of each request to `randombytes`. A model is taken to make one."""
        return [operation.function.random_bytes]

    def with_enough_coins(
        self, operation: Operation, inputs: Values, source: random.Random
    ) -> Values:
        """With as many `coins` as the call draws. A model takes the manifest's number."""
        return inputs
