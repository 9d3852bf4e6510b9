class Quitter:
    def act(self, view):
        if view.phase == "trick" and "As" in view.hand:
            raise KeyError("the ace of spades")
        return min(view.moves)
