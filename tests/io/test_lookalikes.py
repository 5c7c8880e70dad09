"""Tables that pass for something that they are not, and the remedies that read them rightly."""

import pytest

import kemeny
from kemeny import KemenyError, KemenyWarning
from kemeny.io.reader import inspect

DOWN = {"items_in_rows": True, "layout": "orders"}
BOARD = {"items_in_rows": True, "best": "high"}
HIGH = {"layout": "scores", "best": "high"}
GENES = "g1,g2,g3\ng4,g1,g5\ng6,g7,g1\n"
SCHEDULE = "Voters,5,4,2\n1st,a,b,c\n2nd,b,c,a\n3rd,c,a,b\n"
SCHEDULED = {**DOWN, "counts": "header"}
SYMBOLS = "TP53,BRCA2,AKT1\nEGFR,KRAS,MYC\nKRAS,MYC,EGFR\nMYC,EGFR,KRAS\n"
SIZED = "Model,Size (B),Release Year,x,y\na,7,2031,80,70\nb,70,2030,60,50\n"
TABLES = "|a|b|\n|-|-|\n|1|2|\n\ntext\n\n|x|y|\n|-|-|\n|2|1|\n"
CONTESTS = "contest,voter,candidate,rank\n" + "".join(
    f"{contest},{voter},{name},{rank}\n"
    for contest, names in (("Mayor", "ab"), ("Clerk", "cd"))
    for voter in "uv"
    for rank, name in enumerate(names, 1)
)
QUERIES = (
    "query,system,doc,rank\nq,s,a,1\nq,s,b,2\nq,t,b,1\nq,t,a,2\n"
    "r,s,c,1\nr,s,d,2\nr,t,c,1\nr,t,d,2\n"
)


def qualtrics(question, rows, ids="Q1_1,Q1_2,Q1_3"):
    labels = ",".join(f"{question} - {item}" for item in "abc")
    imports = ",".join(['"{""ImportId"":""x""}"'] * 7)
    body = "".join(f"2031-01-02,0,100,1,{row}\n" for row in rows)
    return (
        f"StartDate,Status,Progress,Finished,{ids}\n"
        f"Start Date,Response Type,Progress,Finished,{labels}\n{imports}\n{body}"
    )


def first(source, **hints):
    return inspect(source, hints).to_dict()["first"][0]


@pytest.mark.parametrize(
    ("content", "hints", "remedy", "order"),
    [
        (GENES, DOWN, {"header": False}, "g1 > g4 > g6"),
        (GENES + "g2,g4,g6\n", {}, {"header": False, **DOWN}, "g1 > g4 > g6 > g2"),
        ("1,a,b\n2,b,a\n3,c,d\n4,d,c\n", {}, {"header": False, **DOWN}, "a > b > c > d"),
        (SCHEDULE, {}, {**DOWN, "counts": "header"}, "a > b > c"),
        ("5,4,2\na,b,c\nb,c,a\nc,a,b\n", {}, {**DOWN, "counts": "header"}, "a > b > c"),
        (CONTESTS, {}, {"layout": "long", "columns": "contest,voter,candidate,rank"}, "a > b"),
        (QUERIES, {}, {"layout": "long", "columns": "query,system,doc,rank"}, "a > b"),
        ("1st,2nd,Last\na,b,c\nb,c,a\n", {}, {"columns": "1-3"}, "a > b > c"),
        ("Ward,1st,2nd,Tally\nx,a,b,9\ny,a,b,3\n", {}, {"counts": "Tally"}, "a > b"),
        (qualtrics("Please rate", ["1,2,3", "2,1,1"]), {}, HIGH, "c > b > a"),
        (
            qualtrics("Rank these (3 = most useful)", ["1,2,3", "2,1,3"]),
            {},
            {**HIGH, "columns": "5-7"},
            "c > b > a",
        ),
        (
            "Q [a],Q [b],Q [c]\n1 - Least,2,3 - Most\n2,1 - Least,3 - Most\n",
            {},
            {**HIGH, "columns": "1-3"},
            "c > b > a",
        ),
        (
            "Skater,x,y,Place\na,1,2,1\nb,2,1,2\n",
            {"items_in_rows": True},
            {"columns": "2-3"},
            "a > b",
        ),
        (
            "Model,x,y,z,All\na,80,70,60,70\nb,70,75,50,65\nc,60,50,40,50\nd,65,55,60,60\n",
            BOARD,
            {"columns": "2-4"},
            "a > b > d > c",
        ),
        (
            "Driver,x,y,Pay\na,94,84,7000000\nb,92,99,3000000\n",
            {},
            {**BOARD, "columns": "2-3"},
            "a > b",
        ),
        (SYMBOLS, {}, {"header": False, **DOWN}, "TP53 > EGFR > KRAS > MYC"),
        ("a b c\nb a c\nc b a\na c b\n", {}, {"header": False}, "a > b > c"),
        (
            '2031-01-02,"a;b;c"\n2031-01-03,"b;a;c"\n',
            {"delimiter": ","},
            {"header": False},
            "a > b > c",
        ),
        ("Rank,3,5,8\n1st,a,b,c\n2nd,b,c,a\n3rd,c,a,b\n", {}, SCHEDULED, "a > b > c"),
        ("Rank,1,2,3\n1st,a,b,c\n2nd,b,c,a\n3rd,c,a,b\n", {}, SCHEDULED, "a > b > c"),
        ("2,5,9\na,b,c\nb,c,a\nc,a,b\n", {}, SCHEDULED, "a > b > c"),
        ("Pick,2nd,3rd\na,b,c\nb,c,a\n", {}, {"columns": "1-3"}, "a > b > c"),
        ("1st,2nd\na,b\nspoiled,\nb,a\n", {}, {"missing": ["spoiled"]}, "a > b"),
        ("1st,2nd,3rd\na,None,None\nb,a,c\n", {}, {"missing": ["None"]}, "a"),
        ("w,x,y,z\n2,3,1\n4\n4\n3,1\n", {}, {"layout": "orders", "columns": "1-4"}, "2 > 3 > 1"),
        (
            'id,r\nu,"[2, 1, 3]"\nv,"[1, 3, 2]"\nw,"[1, 2, 3]"\n',
            {},
            {"layout": "orders"},
            "2 > 1 > 3",
        ),
        (
            "Gene_A,Score_A,Gene_B,Score_B\na,9,b,.9\nb,8,a,.8\nc,7,d,.5\nd,3,e,.2\n",
            {},
            DOWN,
            "a > b > c > d",
        ),
        (",a,b,c,d\na,,12,8,10\nb,8,,12,8\nc,12,10,,12\nd,10,8,10,\n", {}, BOARD, "c > d > b"),
        (SIZED, {}, {**BOARD, "columns": "4-5"}, "a > b"),
        ("dataset,n_train,x,y\nu,150,.9,.8\nv,90,.6,.7\n", {}, {**HIGH, "columns": "3-4"}, "x > y"),
        (
            "poll,team,rank\nx,a (45),1\nx,b (3),2\ny,b,1\ny,a,2\nz,a,1\nz,b,2\n",
            {},
            {"drop_brackets": True},
            "a > b",
        ),
        ("x,y\n2 points,1 point\n1 point,2 points\n", {}, {**HIGH, "columns": "1-2"}, "x > y"),
        (
            "Year,Bronze,Silver,Gold\n2030,a,b,c\n2031,a,c,b\n",
            {},
            {"columns": "4,3,2"},
            "c > b > a",
        ),
        ("task,model,error_score\nu,a,.6\nu,b,.7\nv,a,.7\nv,b,.6\n", {}, {"best": "low"}, "a > b"),
        (
            "instance,solver,time\nu,a,9.5\nu,b,3\nv,a,7\nv,b,30\nw,a,1\nw,b,2\n",
            {},
            {"layout": "long", "best": "low", "columns": "instance,solver,time"},
            "b > a",
        ),
        (
            "task,model,seed,f\n"
            + "".join(f"{t},{m},{s},.{ord(m) + s}\n" for t in "uv" for m in "ab" for s in (0, 1)),
            {},
            {"layout": "long", "best": "high", "columns": "task,seed,model,f"},
            "b > a",
        ),
        (
            "task,model,acc,auc,top,f\n"
            + "".join(f"{t},{m},.5,.6,.7,.{ord(t) + ord(m)}\n" for t in "uvw" for m in "ab"),
            {},
            {"layout": "long", "best": "high", "columns": "task,model,f"},
            "b > a",
        ),
        (
            "101,1,3,2,north\n102,2,1,3,south\n103,3,1,2,north\n",
            {},
            {"header": False, "columns": "2-4"},
            "A > C > B",
        ),
        (TABLES, {}, {"sheet": "2"}, "y > x"),
        ("gene,s,t,u,v,w,lot\na,5,6,7,8,9,3\nb,1,2,3,4,5,B7\n", BOARD, {"columns": "2-6"}, "a > b"),
        (
            "team,model,x,y\na,m,8,7\nb,m,6,5\nc,,1,2\n",
            BOARD,
            {"names": "team"},
            "a > b > c",
        ),
        (
            "tool,f1,run_ms,est_cost_usd\na,8.5,7,1.5\nb,6.5,9,2.5\n",
            {"items_in_rows": True},
            {"best": "high", "lower_is_better": "run_ms,est_cost_usd"},
            "a > b",
        ),
        (
            "query,site,old_rank,new_rank\nq,a,4,1\nq,b,1,2\nr,b,7,1\nr,a,2,2\n",
            {},
            {"layout": "long", "columns": "query,site,new_rank"},
            "a > b",
        ),
        ("Model,x,y,Time\na,8,7,1.5\nb,7,9,2.5\n", BOARD, {"columns": "2-4"}, "a > b"),
    ],
)
def test_a_refusal_lists_the_remedy(file, content, hints, remedy, order):
    path = file(content)
    with pytest.raises(KemenyError) as refusal:
        kemeny.read(path, **hints)
    typed = ", ".join(f"{name}={value!r}" for name, value in remedy.items()).replace("'", '"')
    assert f"\n  {typed}\n" in str(refusal.value).replace("'", '"')
    assert first(path, **hints, **remedy) == order


@pytest.mark.parametrize(
    ("content", "hints", "order"),
    [
        ("Price,Speed,Name\n1,2,3\n2,2,2\n2,3,1\n", {"best": "low"}, "Price > Speed > Name"),
        ("Pay,Team,Rank\n7,9,3\n5,2,8\n4,4,3\n", {"best": "high"}, "Team > Pay > Rank"),
        ("j1,j2,j3\n2,1,3\n1,3,2\n3,2,1\n", DOWN, "2 > 1 > 3"),
        ("ballot,rank,choice\nu,1,a\nu,2,$UNDERVOTE\nu,3,b\nv,1,b\nv,2,overvote\n", {}, "a > b"),
        ("favorite,underdog,favorite_win_flag\na,b,0\nb,c,1\nc,a,1\n", {}, "b > a"),
        ("=a:[A]\n2:a/1,b/3,c\n", {}, "b > a"),
        ("Item,Ann,Max\na,1,2\nb,2,1\n", {"items_in_rows": True}, "a > b"),
        ("1,3,2\na,b,c\nb,c,a\n", {}, "a > c > b"),
        ("x,y,z\n1,2,3\n1,,3\n1,2,3\n", {}, "x > y > z"),
        ("x,y,z,Other\n2,3,4,\n1,2,4,\n4,2,1,\n1,2,3,4\n", {}, "x > y > z"),
        ("1st,2nd,3rd\nNone,a,b\na,None,\n", {}, "None > a > b"),
        ("rank0,rank1,rank2\na,b,c\nb,c,a\n", {}, "a > b > c"),
        ("1st choice,Why?,2nd choice,Why?\na,so,b,\nb,,a,fine\n", {}, "a > b"),
        ("Name,1st,2nd\na,b,c\nb,c,a\nc,a,b\n", {}, "b > c"),
        ("1st,2nd,Count\na,b,1\nb,a,1\n", {}, "a > b"),
        ("x,y,Status\n1,2,Spoiled\n2,1,valid\n", {}, "y > x"),
        ("x,y,is_spoiled\n1,2,yes\n2,1,no\n", {}, "y > x"),
        ('id,r\nu,"[12, 11]"\nv,"[11, 12]"\n', {}, "12 > 11"),
        ('id,ballot\nu,"[b, a]"\nv,"[a, b]"\n', {}, "b > a"),
        ('id,r\nu,"1. b, 2. a"\nv,"1. a, 2. b"\n', {}, "b > a"),
        ('id,r\nu,"1) b\n2) a"\nv,"1) a\n2) b"\n', {}, "b > a"),
        ("1st,2nd\n1. FC X,b\nb,1. FC X\n", {}, "1. FC X > b"),
        ("Ann: b, a\nBo: a, b\n", {}, "b > a"),
        ("3: b; a\n2: a\n", {}, "b > a"),
        ("a,b,c,\nu,2,1,3,\nv,1,2,3,\n", {}, "b > a > c"),
        ("wish_1,why,wish_2,why,wish_3\nb,,a,,c\nb,,c,,a\na,,b,,c\n", {}, "b > a > c"),
        ("x,y\n2nd preference,1st preference\n1st preference,2nd preference\n", {}, "y > x"),
        ("x,y\n2. Wahl,1. Wahl\n1. Wahl,2. Wahl\n", {}, "y > x"),
        ("Voter,1 point,3 points\nu,a,b\nv,b,a\n", {}, "b > a"),
        ("Mayor Choice 2 of 2,Mayor Choice 1 of 2\na,b\nb,a\n", {}, "b > a"),
        ("ballot,rank,candidate\nu,1,b\nu,2,\nu,3,a\nv,1,a\n", {}, "b > a"),
        ("3: b, a\n2: a\n", {}, "b > a"),
        ("Ann\n1. b\n2. a\n2. c\n\nBo\n1. a\n2. b\n", {}, "b > a = c"),
        ('{"candidates": ["a", "b"], "ballots": [["b", "a"], ["a"]]}', {}, "b > a"),
        ('{"title": "t", "rows": [{"id": "u", "ranks": {"a": 2, "b": 1}}]}', {}, "b > a"),
        (qualtrics("Please rate", ["1,2,3", "2,1,3"]), {}, "a > b > c"),
        ("2020,2019\na,b\nb,a\n", DOWN, "a > b"),
        (
            '{"1st": {"0": "b", "1": "a"}, "2nd": {"0": "a", "1": "b"}}',
            {},
            "b > a",
        ),
        (
            'box,order\n"Yes, often","b, a"\n,"a, b"\n"Yes, often","a, b"\n"Yes, often","b, a"\n',
            {},
            "b > a",
        ),
        ("Pets,,Ward,Order\ncat,dog,Response,Response\ncat,,N,b > a\n,dog,S,a > b\n", {}, "b > a"),
        ("judge,wine,score\nu,1,2.5\nu,2,3.5\nv,1,4\nv,2,0.5\n", {}, "2 > 1"),
        ("id,rank,title\nq,1,b\nq,2,a\nq,3,c\nr,1,d\nr,2,e\nr,3,a\n", {}, "b > a > c"),
        ("1st,2nd,3rd\nNA,DE,FR\nFR,NA,DE\n", {}, "NA > DE > FR"),
        ("1st,2nd,3rd\nNA,DE,FR\nFR,NA,DE\n", {"missing": "NA"}, "DE > FR"),
        ("1st,2nd,3rd\nFR,DE,NA\nDE,NA,NA\n", {}, "FR > DE"),
        ("1st,2nd,3rd\nNA,Bo,Cy\nCy,NA,Bo\n", {}, "Bo > Cy"),
        ("#/Candidates: Zoë; Bo\nZoe\u0308 > Bo\n", {}, "Zoë > Bo"),
        (qualtrics("Rank the 3 most useful", ["1,2,3", "2,1,3"]), {}, "a > b > c"),
        (
            qualtrics("Sort", ["2,1,3", "1,2,3"], "Q1_0_1_RANK,Q1_0_2_RANK,Q1_0_3_RANK"),
            {},
            "b > a > c",
        ),
        ("Model,x,y\na,8,7\nb,6,5\nAverage,7,6\nStd,1,1\n", BOARD, "a > b"),
        ("Model,Time,y\na,8,7\nb,6,5\n", {"lower_is_better": "Time"}, "b > a"),
        ("gene,x,y\na,0.2,0.1\nb,<0.001,0.3\n", {"items_in_rows": True, "best": "low"}, "b > a"),
    ],
)
def test_what_is_read_at_once(file, content, hints, order):
    assert first(file(content), **hints) == order


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("x,y,z\n1,,3\n1,2,\n1,2,3\n,2,3\n", "ticked boxes"),
        ("1st,2nd,3rd\na,XXX,XXX\nb,a,c\na,c,b\n", r"missing=\['XXX'\]"),
        ("Home,a,b,c\na,-,2-1,0-0\nb,1-1,-,3-0\nc,0-2,1-0,-\nd,1-0,0-3,2-2\n", "results of games"),
        ("Item,1st,2nd,3rd\na,9,5,2\nb,4,8,4\nc,3,3,10\n", "how often each item got each place"),
        ("winner1,winner2,loser1,loser2\n" + "p,q,s,u\nq,s,p,u\np,u,s,q\n" * 2, "seem to be sides"),
        ("Poll\n5: a,b,c\n3: b,a,c\n2: c,b,a\n", "a label and a name"),
        ("id,x,y\n1,Top,Bottom\n2,Bottom,Top\n", "their cells are words"),
        ("game,score\na vs b,2-1\nb vs c,0-1\nc vs a,1-3\nb vs a,1-1\n", "no rankings found"),
        ("1st,2nd,3rd\na,b,&\nb,&,\n", "punctuation"),
        ("a,b,c,d,e\n" + "yum,ugh,yum,yum,ugh\nugh,ugh,yum,ugh,yum\n" * 2, "their cells are words"),
        ("b,winner\np,p\nq,p\np,s\ns,q\nq,s\n", "there are no two sides"),
        ("a,b,winner\np,q,p\nq,s,remis\ns,p,remis\nq,p,p\n", '"remis" names neither side'),
        ("x,y,z,best\np,q,s,B\nq,s,p,A\ns,q,p,C\np,s,q,A\n", "the verdict on it"),
    ],
)
def test_the_cause_is_named(file, content, cause):
    with pytest.raises(KemenyError, match=cause):
        kemeny.read(file(content))


@pytest.mark.parametrize(
    ("content", "hints", "warning", "order"),
    [
        ("17,4\na,b\nb,a\n", DOWN, 'counts="header"', "a > b"),
        (GENES, {**DOWN, "columns": "1-3"}, "header=False", "g4 > g6"),
        (SYMBOLS, DOWN, "header=False", "EGFR > KRAS > MYC"),
        (SIZED, BOARD, 'columns="4-5"', "b > a"),
        ("x,y\na (45),b (3)\nb (12),a (50)\n", DOWN, "a count or a label", "a (45) > b (12)"),
        (
            "Model,x\na,80/95\nc,NaN/99.8\nb,91.2/88.0\n",
            {**BOARD, "columns": "x"},
            "two figures",
            "b > a",
        ),
        (
            "Country,x,y\na,1,8\nb,8,1\nc,5,3\n",
            {**HIGH, "columns": "2-3"},
            "items_in_rows",
            "y > x",
        ),
    ],
)
def test_what_is_stated_is_read_with_a_warning(file, content, hints, warning, order):
    with pytest.warns(KemenyWarning, match=warning):
        assert first(file(content), **hints) == order


def test_a_rank_that_ranks_the_rows_is_no_item(file):
    with pytest.raises(KemenyError, match="may sum up"):
        kemeny.read(file("x,y,z,Rank\n9,8,7,1\n5,6,4,2\n3,1,2,3\n"), best="high")


def test_counts_in_the_header(file):
    assert kemeny.read(file(SCHEDULE), **DOWN, counts="header").counts.tolist() == [5, 4, 2]
    with pytest.raises(KemenyError, match="not all counts"):
        kemeny.read(file("x,y\na,b\nb,a\n"), **DOWN, counts="header")


@pytest.mark.parametrize("heading", ["dish,ranking", "model,lot"])
def test_the_measures_of_recurring_items_are_not_offered_as_items(file, heading):
    rows = ["a,14,hot,283,5.5,30,0", "a,12,hot,280,5,31,2", "b,28,cold,190,7,12,0"] * 2
    path = file("\n".join([f"{heading},style,grams,fat,salt,sugar", *rows]))
    with pytest.raises(KemenyError, match="a row for each judge and item") as refusal:
        kemeny.read(path)
    assert "scores" not in str(refusal.value)


def test_sushi_orders_are_read_and_their_lengths_checked(file):
    text = "4 1\n0 3 2 1 0\n0 2 0 3\n"
    assert first(file(text)) == "2 > 1 > 0"
    assert kemeny.read(file(text)).items == ("0", "1", "2", "3")
    with pytest.raises(KemenyError, match="line 4: expected 0, the order's length"):
        kemeny.read(file(text + "0 3 1 2\n"))


def test_contests_can_be_grouped(file):
    profile = kemeny.read(file(CONTESTS), aside="contest")
    assert sorted(profile.columns["contest"]) == ["Clerk", "Clerk", "Mayor", "Mayor"]


def test_a_wide_table_gets_a_hint_only_if_it_works(file, monkeypatch):
    monkeypatch.setattr("kemeny.io.reader.MAX_ITEMS", 10)
    header = "Item" + "".join(f",j{at}" for at in range(300))
    with pytest.raises(KemenyError, match="\n  items_in_rows=True\n"):
        kemeny.read(file(f"{header}\na{',1' * 300}\nb{',2' * 300}\n"))
    with pytest.raises(KemenyError, match="limit of 10") as refusal:
        kemeny.read(file(f"{header}\na{',1' * 300}\n"))
    assert "items_in_rows" not in str(refusal.value)


def test_the_sections_of_a_markdown_table_are_no_items(file):
    text = "|Model|x|y|\n|-|-|-|\n|**Open**|||\n|a|9|8|\n|*Closed*| | |\n|b|7|6|\n"
    assert kemeny.read(file(text), **BOARD).items == ("a", "b")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("content", ["1e999\n", "x,y\n1,1e999\n2,1\n"])
def test_an_infinite_number_is_refused(file, content):
    with pytest.raises(KemenyError):
        kemeny.read(file(content))


def test_rows_far_down_a_long_table_may_need_more_columns_for_the_judge(file):
    rows = [
        f"{year},{panel},{giver},{taker},{(year + 3 * at) % 11}\n"
        for year in range(1000, 1700)
        for panel in (("jury",) if year < 1600 else ("jury", "public"))
        for giver in "uv"
        for at, taker in enumerate("ab")
    ]
    path = file("Year,Voted by,From,To,Points\n" + "".join(rows))
    with pytest.raises(KemenyError, match=r"Year,Voted by,From,To,Points"):
        kemeny.read(path)
    assert kemeny.read(path, layout="long", columns="Year,Voted by,From,To,Points").judges == 1600


def test_each_game_of_a_row_keeps_its_own_scores(file):
    sides = [f"{game} {side}" for game in ("early", "late") for side in ("home", "away")]
    header = ",".join(f"{side} team,{side} score" for side in sides)
    path = file(f"{header}\np,1,q,2,s,3,u,1\nq,4,s,2,u,0,p,1\ns,1,u,2,p,3,q,1\n")
    with pytest.raises(KemenyError, match="there are 2 ranking questions"):
        kemeny.read(path)
