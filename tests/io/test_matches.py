"""Logs of games, however their outcome is written."""

import pytest

import kemeny
from kemeny import KemenyError

# a beats b, c beats b, a and c draw
GAMES = [("a", "b"), ("b", "c"), ("a", "c")]
LEVELS = [[1, 2, 0], [0, 2, 1], [1, 0, 1]]


def log(header, *outcomes):
    rows = (f"{one},{other},{cell}" for (one, other), cell in zip(GAMES, outcomes, strict=True))
    return "\n".join([header, *rows]) + "\n"


@pytest.mark.parametrize(
    ("content", "hints"),
    [
        (log("p,q,winner", "A", "c", "draw"), {}),
        (log("model_a,model_b,winner", "model_a", "model_b", "tie (bothbad)"), {}),
        (log("left,right,winner", "a", "right", "tie"), {}),
        (log("Heim,Gast,Ergebnis", "2:1", "0:1", "1:1"), {}),
        ("winner,loser,score\na,b,2-0\nc,b,3-1\na,c,1-1\n", {}),
        (log("HomeTeam,AwayTeam,FTR", "H", "A", "D"), {}),
        (log("right,left,winner", "right", "left", "tie"), {}),
        (log("White,Black,Result", "1-0", "0-1", "1/2-1/2"), {}),
        (log("team,opponent,result", "W", "L", "D"), {}),
        (log("team1,team2,result", "1", "2", "X"), {}),
        (log("team1,team2,toss_winner,winner", "b,a", "b,c", "a,tie"), {}),
        (log("p_a,p_b,winner,winner_name", "p_a,a", "p_b,c", "tie,tie"), {}),
        ("Winner/tie,Loser/tie,PtsW,PtsL\na,b,3,0\nc,b,2,1\na,c,1,1\n", {}),
        ("WINNER,LOSER,PTSW,PTSL\na,b,3,0\nc,b,2,1\na,c,1,1\n", {}),
        (log("HOMETEAM,AWAYTEAM,FTR", "H", "A", "D"), {}),
        (log("player 1,player 2,game", "1-0", "0-1", "0-0"), {}),
        ("home,away,result\n(3) a,b,H\nb,c (12),A\na,c,D\n", {"drop_brackets": True}),
        (log("p,q,p_pts,q_pts", "1,0", "0,1\np,q,p_pts,pts", "1,1"), {}),
        (log("home,away,score", "2-1 (0-0)", "0-1 aet", "1-1 (4-3 pen)"), {}),
        (log("model_1,model_2,preference", "1", "2", "1.5"), {}),
        (log("home,away,home_win", "1", "0", "0.5"), {}),
        (log("p,q,label", "0", "1", "0.5"), {"best": "low"}),
        (log("team1,team2,elo1,elo2,score2,score1", "1,9,0,2", "9,1,3,1", "1,9,2,2"), {}),
        (log("Visitor,Home,PTS,PTS", "99,80", "70,71", "5,5"), {}),
        (
            log(
                "model_a,model_b,winner_model_a,winner_model_b,winner_tie",
                "1,0,0",
                "0,1,0",
                "0,0,1",
            ),
            {},
        ),
        (
            log("p,q,u,v", "68,70", "72,71", "70,70"),
            {"layout": "matches", "columns": "1-4", "best": "low"},
        ),
        (log("p,q,u", "first", "second", "="), {"layout": "matches", "columns": "p,q,u"}),
        ("winner,loser,tie\na,b,no\nc,b,\na,c,yes\n", {}),
        ("winner,loser,winner_pts,loser_pts\na,b,3,0\nc,b,2,1\na,c,1,1\n", {}),
        (
            '{"left": "a", "right": "b", "winner": "left"}\n'
            '{"left": "b", "right": "c", "winner": "right"}\n'
            '{"left": "a", "right": "c", "winner": "tie"}\n',
            {},
        ),
    ],
)
def test_each_game_is_a_judge(file, content, hints):
    profile = kemeny.read(file(content), **hints)
    assert (profile.items, profile.levels.tolist()) == (("a", "b", "c"), LEVELS)


def test_games_that_say_nothing_are_left_out_and_counted(file):
    text = log("home,away,home_goals,away_goals", "1,0", "0,1", "2,2") + "a,d,,\n" * 2 + "b,b,1,0\n"
    profile = kemeny.read(file(text + log("", "1,0", "0,1", "2,2") * 2))
    assert profile.levels.tolist() == LEVELS * 3
    assert "2 games without a result left out; 1 game of a side against itself" in profile.reading


def test_the_wins_of_both_sides_are_counts(file):
    path = file(log("player1,player2,win1,win2", "3,1", "0,2", "1,1"))
    with pytest.raises(KemenyError, match='layout="pairwise"'):
        kemeny.read(path)
    wins = kemeny.read(path, layout="pairwise").wins
    assert wins.tolist() == [[0, 3, 1], [1, 0, 0], [1, 2, 0]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (log("p,q,label", "0", "1", "1"), "which side its highest value stands for"),
        (log("home,away,winner", "a", "c", ""), "row 4.*is empty"),
        (log("home,away,venue", "x", "y", "z"), "unclear who won"),
        (log("p,q,u,v", "2,1", "1,2", "1,2"), 'layout="matches", columns="p,q,u,v"'),
        (log("Home,Away,FTHG,FTAG,Crowd", "2,1,70", "1,2,90", "1,1,80"), '"Home,Away,FTHG,FTAG"'),
        (
            "player1,player2,player3,winner\n" + "a,b,c,a\nb,c,a,b\nc,a,b,a\n" * 2,
            "further players",
        ),
        ("home,away,result\n(3) a,b,H\nb,c,A\na,c,D\n", "drop_brackets=True"),
        (
            "type1,level1,type2,level2,selected\nu,1,u,4,1\nv,7,u,4,2\nv,1,v,7,1\nu,1,v,1,2\n",
            'columns="type1,level1,type2,level2,selected"',
        ),
        (log("p1,p2,rank1,rank2", "1,2", "3,1", "2,2"), 'best="low"'),
        (log("home,away,home_pts_before,away_pts_before", "0,0", "0,1", "3,1"), "unclear who won"),
        (log("home,away,winner,count", "a,3", "c,1", "draw,2"), 'counts="count"'),
        (log("home,away,winner", "a", "c", "a") + "a,b,a\na,b,b\na,b,c\n", "names neither side"),
    ],
)
def test_an_unclear_outcome_is_refused(file, content, cause):
    with pytest.raises(KemenyError, match=cause):
        kemeny.read(file(content))


@pytest.mark.parametrize(
    "content",
    [
        "Home,a,b,c\na,-,2-1,0-0\nb,,-,1-3\nc,,,-\n",
        ",c,b,a\na,0–0,2–1,X\nb,1–3,X,\nc,X,,\n",
        "#,Team,AAA,BBB,CCC,Pts\n1,a,—,2:1,0:0,4\n2,b,1:2,—,1:3,0\n3,c,0:0,3:1,—,4\n",
    ],
)
def test_a_cross_table_has_a_game_in_each_cell(file, content):
    profile = kemeny.read(file(content))
    assert (profile.items, sorted(profile.levels.tolist())) == (("a", "b", "c"), sorted(LEVELS))


def test_a_cross_table_of_points_is_a_matrix(file):
    profile = kemeny.read(file("No,Name,1,2,3,Total\n1,a,*,1,½,1½\n2,b,0,*,0,0\n3,c,½,1,*,1½\n"))
    assert profile.items == ("a", "b", "c")
    assert profile.wins.tolist() == [[0, 1, 0.5], [0, 0, 0], [0.5, 1, 0]]


def test_a_matrix_beside_its_totals_gets_a_hint(file):
    path = file(",a,b,c,Total\na,0,5,3,8\nb,2,0,4,6\nc,4,3,0,7\n")
    with pytest.raises(KemenyError, match='layout="pairwise"'):
        kemeny.read(path)
    assert kemeny.read(path, layout="pairwise").wins.tolist() == [[0, 5, 3], [2, 0, 4], [4, 3, 0]]


def test_doubles_are_games_between_pairs(file):
    path = file(
        "red1,red2,blue1,blue2,red_score,blue_score\na,b,c,d,9,4\nd,c,b,a,9,7\nb,c,a,d,1,9\n"
    )
    with pytest.raises(KemenyError, match='"red1,red2,blue1,blue2,red_score,blue_score"'):
        kemeny.read(path)
    profile = kemeny.read(path, layout="matches", columns="1-6")
    assert profile.items == ("a / b", "a / d", "b / c", "c / d")
    assert profile.levels.tolist() == [[1, 0, 0, 2], [2, 0, 0, 1], [0, 1, 2, 0]]


def test_a_week_does_not_count_the_wins_and_a_seed_is_no_part_of_a_name(file):
    path = file("Wk,Date,Winner,Loser\n2,Sep 8,(1) a,b\n3,Sep 15,b,a\n")
    with pytest.raises(KemenyError, match="drop_brackets=True"):
        kemeny.read(path)
    assert kemeny.read(path, drop_brackets=True).wins.tolist() == [[0, 1], [1, 0]]


def test_a_real_log(data):
    path = data / "matches/llmfao.csv"
    stated = kemeny.read(path, layout="matches", columns="left,right,winner")
    assert (kemeny.read(path).levels == stated.levels).all()
    assert (stated.judges, len(stated.items)) == (8931, 59)
    assert kemeny.solve(stated, ties=True).distance == 5019


def test_a_log_of_battles_may_have_a_query_and_a_preference(file):
    path = file("query,model_a,model_b,preference\nq1,x,y,A\nq2,y,z,B\nq3,x,z,B\nq4,z,y,A\n")
    assert str(kemeny.solve(path).ranking) == "z > x > y"


def test_a_game_that_is_not_yet_played_has_no_winner_and_no_loser(file):
    text = "date,winner,loser\n2020-01-01,a,b\n2020-01-02,b,c\n2020-01-03,{},\n"
    assert "1 row without names left out" in kemeny.read(file(text.format(""))).reading
    with pytest.raises(KemenyError, match="the name is missing"):
        kemeny.read(file(text.format("a")))
