"""Events to an `Understanding`. Every word itself is data, in grammars/."""
