"""What the parser knows of English, apart from the cues that stand beside the rules that use them."""


def listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


def table(lines: str) -> dict[str, tuple[str, ...]]:
    """Reads lines such as "funny humor: comedy, humor" into a map from each word on the left to the phrases."""
    rows = (line.split(":") for line in lines.strip().splitlines())
    return {word: tuple(map(str.strip, phrases.split(","))) for words, phrases in rows for word in words.split()}


# Words for the item itself, which set no item apart from another.
THINGS = listed("""
    movie movies film films flick flicks show shows book books novel novels story stories read reads game games
    boardgame boardgames laptop laptops computer computers machine pc coffee coffees recipe recipes dish dishes meal
    meals food foods item items product products model models title titles one ones thing things stuff something
    anything option options kind kinds type types sort genre genres brand brands note notes flavor flavors flavour
    flavours themed based mechanic mechanics
""")

# Words that say nothing about what is wanted. Apostrophes have been dropped.
FILLER = THINGS | listed("""
    a an the this that these those some any each every all both either neither another other others such same own
    i im ive id ill me my mine myself we weve wed were us our you your youre youve youd yours yourself u ur he hes him
    his she shes her hers it its they theyre them their there theres here heres thats someone somebody anyone everyone
    everything nothing none who whos whom whose what whats which when where why how hows whatever
    am is are was be been being do does did doing done have has had having can could will would shall should may might
    must not no nor never dont doesnt didnt isnt arent wasnt werent cant cannot wont wouldnt shouldnt couldnt havent
    hasnt mustnt and or but if so as than then because since though although however while also too plus otherwise
    of in on at to for from by with without about into onto over under up down out off around through between after
    before above below within per like unlike near along else instead except besides
    very really quite rather pretty just only even still yet already again ever always usually normally often
    sometimes maybe perhaps probably possibly possible preferably ideally definitely absolutely actually honestly
    especially particularly particular mostly mainly totally super bit little lot lots much many more most less least
    few couple several enough kinda somewhat well now today tonight tomorrow yesterday currently recently lately
    hi hii hello hey heya hiya howdy yo greetings thanks thank thx please pls plz ok okay yes yeah yep yup nope sure oh
    ah um hmm lol haha wow bye goodbye cheers sorry welcome alright fine good great nice cool awesome amazing
    wonderful excellent fantastic decent best better interesting favorite favorites favourite favourites glad
    want wants wanted wanting wanna need needs needed look looks looking search searching seeking find finding get gets
    getting got give gimme tell help suggest suggests suggestion suggestions recommend recommends recommended
    recommendation recommendations idea ideas advice hope hoping wondering try trying prefer prefers preferred
    likes liked love loves loved enjoy enjoys enjoyed enjoying hate hated interested fan mood mind care matter picky
    know think thinking thought guess mean say said see seen saw seeing watch watched watching reading play plays
    played playing playable buy buying use using make makes
    making made came go goes going gonna come comes take takes let
    lets keep feel feeling wait able open choose pick check heard talk chat sounds similar example etc way ways
    contain contains containing include includes including featuring involving eat eating taste tastes
    umm hmmm fav fave faves happen happens worth ask asking hear agree tend believe found anyway almost whole
    written supports support works suitable cost costs costing spend pay budget max maximum min minimum
""")

# A word on the left asks for whichever of the values on the right the catalogue has.
SYNONYMS = table("""
    funny hilarious humorous comedic laugh laughs: comedy, humor, humour
    scary spooky frightening terrifying: horror
    kid kids child childrens kiddie toddler toddlers family: children, childrens, kids, juvenile, family
    romantic lovestory: romance
    cartoon cartoons animated: animation, cartoon
    scifi sf: sci fi, science fiction
    sciencefiction: sci fi
    suspense suspenseful thrilling: thriller, suspense
    whodunit whodunnit detective: mystery, detective
    doc docs docu: documentary
    cowboy cowboys: western
    dramatic: drama
    noir: film noir
    historical: history
    memoir memoirs: biography, autobiography
    poem poems: poetry
    cookbook cookbooks cookery: cooking
    religious: religion
    philosophical: philosophy
    manga graphicnovel graphicnovels: comics
    coop: cooperative
    strategic: strategy
    deckbuilding deckbuilder deckbuilders: deck building, deck bag and pool building, deck construction
    rollandmove: spin and move
    hex hexes hexgrid hexgrids: hexagon
    integrated integratedgraphics: intel hd, intel uhd, intel iris
    dedicated dedicatedgraphics discrete: nvidia, radeon
    war: wargames
    areacontrol: area majority
    mac macs: macos, mac os
    chromebook chromebooks: chrome os
    gamer gamers: gaming
    touch: touchscreen
    1080p fhd: full hd, 1920x1080
    uhd: 4k
    usa america american: united states
    uk british: united kingdom, england
    veggie: vegetarian
    grey: gray
    gray: grey
""")

# Other words for the names of facets.
FACET_WORDS = table("""
    processor processors chip: cpu
    graphics card: gpu
    os system: opsys, os
    screen display panel: screenresolution, screen, display
    roasted roasts: roast
""")

_NUTS = """nut, nutty, almond, cashew, walnut, pecan, hazelnut, pistachio, macadamia, peanut, chestnut, praline,
marzipan, nutella, pesto, frangipane, nougat"""
_CHEESE = "cheese, cheesy, cheesecake, cheddar, mozzarella, parmesan, feta, ricotta, mascarpone, brie, gruyere, paneer"
_DAIRY = f"dairy, milk, buttermilk, butter, buttercream, cream, yogurt, yoghurt, ghee, whey, custard, {_CHEESE}"
_SHELLFISH = "shellfish, shrimp, prawn, crab, crabmeat, lobster, crayfish, clam, mussel, oyster, scallop, squid"
_FISH = "fish, salmon, tuna, cod, trout, haddock, halibut, tilapia, anchovy, sardine, mackerel, catfish, snapper, bass"
_PORK = "pork, bacon, ham, sausage, prosciutto, pancetta, chorizo, salami, pepperoni, lard"
_BEEF = "beef, steak, veal, brisket, sirloin, oxtail"
_POULTRY = "poultry, chicken, turkey, duck, goose"
_BERRIES = "berry, strawberry, raspberry, blueberry, blackberry, cranberry, currant, mulberry"
_CITRUS = "citrus, citrusy, lemon, lime, orange, grapefruit, tangerine, bergamot, pomelo"

# What else a refusal of the word on the left rules out.
FAMILIES = table(
    f"""
    nut nutty: {_NUTS};
    dairy lactose milk: {_DAIRY};
    cheese: {_CHEESE};
    egg: omelet, omelette, frittata, quiche, meringue, mayonnaise, custard, eggnog;
    gluten wheat: gluten, wheat, flour, bread, breadcrumb, pasta, spaghetti, macaroni, lasagna, noodle, barley, rye,
        couscous, semolina, pastry;
    soy soya: soy, soya, soybean, tofu, tempeh, miso, edamame;
    sesame: tahini, hummus;
    shellfish: {_SHELLFISH};
    fish: {_FISH};
    seafood: octopus, calamari, {_FISH}, {_SHELLFISH};
    pork: {_PORK};
    beef: {_BEEF};
    poultry: {_POULTRY};
    meat: meatball, meatloaf, lamb, mutton, venison, {_PORK}, {_BEEF}, {_POULTRY};
    alcohol alcoholic booze: alcohol, wine, beer, rum, vodka, whiskey, whisky, bourbon, brandy, gin, tequila, liqueur;
    spicy: chili pepper, chilli pepper, hot sauce, jalapeno, cayenne, habanero, chipotle, sriracha;
    mushroom: porcini, shiitake, portobello, chanterelle;
    chocolate chocolaty chocolatey: chocolate, chocolaty, chocolatey, cocoa, cacao, fudge;
    berry: {_BERRIES};
    citrus citrusy: {_CITRUS};
    fruit fruity: fruit, fruity, apple, pear, peach, apricot, plum, cherry, banana, mango, pineapple, grape, melon,
        {_BERRIES}, {_CITRUS};
    floral flowery: floral, flower, jasmine, lavender, honeysuckle, lilac, magnolia, narcissus, violet;
    violence violent gore gory: violence, violent, gore, gory, brutal, bloody, torture
    """.replace("\n", " ").replace(";", "\n")
)

# Words of the rules' cues, which must not be mended into other words, and into which typos may be.
CUE_WORDS = listed("""
    allergic allergy allergies intolerant sensitive avoid avoiding exclude excluding dislike disliked hates tired bored
    stand exactly roughly approximately exceed exceeding lower higher fewer greater later onwards early late century
    highly highest lowest plenty required essential hundred thousand grand three seven eight twelve fifteen sixteen
    twenty thirty forty fifty sixty seventy eighty ninety sixties seventies eighties nineties years morning evening
""")
