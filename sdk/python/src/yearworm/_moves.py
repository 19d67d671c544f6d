"""Makes a Move that cannot land on a card, a placement or a player that it was not meant for."""

from yearworm.game.v1.match_pb2 import Match, Player
from yearworm.game.v1.move_pb2 import Guess, Move

# What a move does: any of the messages in the `kind` of a Move.
Action = (Move.Play | Move.Place | Guess | Move.Reveal | Move.Next | Move.Skip | Move.Buy
          | Move.Challenge | Move.Pass | Move.Override | Move.Finish | Move.Leave | Move.Remove
          | Move.Replace | Move.Correct | Move.TakeBack | Move.PassOver | Move.WithdrawGuess
          | Move.Pause | Move.Resume | Move.Commit)

_FIELD_OF_ACTION = {field.message_type.full_name: field.name
                    for field in Move.DESCRIPTOR.fields if field.message_type}


def players_by_seat(view: Match) -> dict[int, Player]:
    """A crowd's view has only the caller's own seats, which is why each says its number."""
    return {player.seat if player.HasField("seat") else index: player
            for index, player in enumerate(view.players)}


def player_id_at(seat: int | None, view: Match) -> int:
    """0, which leaves it to the seat, if `view` lacks that seat."""
    player = players_by_seat(view).get(-1 if seat is None else seat)
    return player.player_id if player else 0


def guarded_move(action: Action, seat: int | None, player_id: int, view: Match) -> Move:
    if not (field := _FIELD_OF_ACTION.get(action.DESCRIPTOR.full_name)):
        raise TypeError(f"A move takes an action such as Move.Place(slot=0), not {type(action)}.")
    move = Move(seat=seat, player_id=player_id or player_id_at(seat, view))
    getattr(move, field).SetInParent()
    getattr(move, field).MergeFrom(action)
    if isinstance(action, Move.TakeBack) and not action.turn:
        turns = (turn.number for allowed in view.host_moves for turn in allowed.turns)
        move.take_back.turn = next(turns, 0)
    # These mean the same whichever card is in play.
    if not (isinstance(action, (Move.Finish, Move.Leave, Move.Remove, Move.Pause, Move.Resume))
            or move.take_back.turn):
        move.draw = view.turn.draw
    if (isinstance(action, Move.Challenge) and not action.HasField("doubted_slot")
            and view.turn.HasField("slot")):
        move.challenge.doubted_slot = view.turn.slot
    if isinstance(action, Move.Remove) and action.HasField("target_seat"):
        move.remove.target_player_id = (action.target_player_id
                                        or player_id_at(action.target_seat, view))
    if isinstance(action, Move.Override) and action.HasField("author_seat"):
        move.override.author_player_id = (action.author_player_id
                                          or player_id_at(action.author_seat, view))
    return move
