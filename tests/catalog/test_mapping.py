"""The proposal for each column, and the attributes that come of it."""

from conversations.catalog.models import Attribute, Catalog, Facet
from tests.shop import contents


def test_the_proposal_tells_columns_apart(load):
    rows = (
        f'SKU-{n},Thing {n},"Words that run on and on, about thing {n} here",{n * 7.5},{1950 + 2 * n},'
        f'"{"red, blue" if n % 2 else "blue, green"}","Surname{n % 9}, Name{n % 4}",shop,50{n:05},label {n},Unknown\n'
        for n in range(40)
    )
    header = "Product Code,Name,About,Weight,Year,Shades,Maker,Source,Barcode,Slogan,Origin\n"

    shown = load("--dry-run", items=header + "".join(rows))

    assert [line.strip() for line in shown.splitlines()[1:12]] == [
        "Product Code=id",
        "Name=title",
        "About=description",
        "Weight=ranges",
        "Year=ranges",
        "Shades=list",
        "Maker=values",
        "Source=ignore (the same for every item)",
        "Barcode=ignore (codes, different for each item)",
        "Slogan=ignore (different for each item)",
        "Origin=ignore (empty)",
    ]
    assert not Catalog.objects.exists()


def test_spellings_merge_and_placeholders_are_reported(load):
    report = load(items="id,title,genre\n1,a,Film Noir\n2,b,film  noir\n3,c,Film Noir\n4,d,Unknown\n")

    assert [str(attribute) for attribute in Attribute.objects.all()] == ["genre: Film Noir"]
    assert "Placeholders were left out: genre: Unknown" in report


def test_guesses_from_a_short_file_do_not_stick(load):
    load(items="id,title,weight,style,material\n1,a,1,rock,\n2,b,2,pop,\n")

    load(
        items="id,title,weight,style,material\n"
        + "".join(f'{n},a,{n},"{["rock, pop", "pop, rock"][n % 2]}",{"xy"[n % 2]}z\n' for n in range(60))
    )

    assert [facet for facet, _ in contents()[0]["7"].attributes] == ["material", "style", "style"]
    assert Facet.objects.get(name="weight").edges


def test_yes_no_columns_units_and_pictures(load):
    rows = (f"{n},Tea,{['no', 'Yes'][n % 2]},{25 * n} g,https://img.example/{n}.jpg\n" for n in range(1, 30))

    load(items="id,title,Organic,Weight,Image 1\n" + "".join(rows))

    tea = contents()[0]["1"]
    assert (tea.image, tea.numbers, tea.attributes[0]) == (
        "https://img.example/1.jpg",
        (("weight in g", 25),),
        ("organic", "organic"),
    )


def test_columns_that_are_not_what_their_names_or_commas_suggest(load):
    rows = (
        f"{n};Thing;{['S, M, L', 'M', 'XL', 'S,M'][n % 4]};{['500 g', '1,2 kg', '2 kg'][n % 3]};img{n}.jpg;"
        f"{['hardback', 'paperback'][n % 2]};{'torn' * (n < 3)};{'c. ' * (n < 9)}{1950 + 2 * n}\n"
        for n in range(30)
    )

    load(items="id;title;Size;Weight;Photo;Cover;Notes;Year\n" + "".join(rows))

    thing = contents()[0]["4"]
    assert (thing.image, thing.description, thing.numbers) == ("", "", (("weight in kg", 1.2), ("year", 1958)))
    assert thing.attributes == (
        ("cover", "hardback"),
        ("size", "L"),
        ("size", "M"),
        ("size", "S"),
    )
    assert not Facet.objects.filter(name__in=["notes", "photo"]).exists()


def test_only_a_year_is_read_as_circa(load):
    rows = "".join(f"{n},Thing,C{3000 + n % 12}\n" for n in range(30))

    assert "Model=values" in load("--dry-run", items="id,title,Model\n" + rows)
