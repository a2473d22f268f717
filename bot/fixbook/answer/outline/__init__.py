"""The one wording of an answer. A front end marks it up, and adds no advice of its own."""
