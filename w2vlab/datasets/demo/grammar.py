"""English inflections, behind the demo's syntactic analogies."""

from w2vlab.datasets.demo.topic import Topic

VERBS = Topic(
    table="""
    verb     third     participle  past      object
    write    writes    writing     wrote     letters,poems,novels
    eat      eats      eating      ate       sandwiches,soup,noodles
    play     plays     playing     played    chess,football,tennis
    build    builds    building    built     walls,bridges,cabins
    sing     sings     singing     sang      ballads,hymns,carols
    drive    drives    driving     drove     trucks,buses,tractors
    buy      buys      buying      bought    groceries,tickets,shares
    teach    teaches   teaching    taught    algebra,history,physics
    drink    drinks    drinking    drank     tea,coffee,juice
    paint    paints    painting    painted   portraits,landscapes,fences
    catch    catches   catching    caught    trout,thieves,balls
    open     opens     opening     opened    parcels,gates,envelopes
    sell     sells     selling     sold      insurance,antiques,tickets
    grow     grows     growing     grew      tomatoes,roses,wheat
    watch    watches   watching    watched   television,films,cartoons
    throw    throws    throwing    threw     darts,stones,balls
    cook     cooks     cooking     cooked    rice,stew,noodles
    wear     wears     wearing     wore      gloves,boots,scarves
    climb    climbs    climbing    climbed   ladders,cliffs,stairs
    draw     draws     drawing     drew      maps,sketches,cartoons
    wash     washes    washing     washed    dishes,shirts,towels
    break    breaks    breaking    broke     promises,records,plates
    ride     rides     riding      rode      bicycles,ponies,camels
    carry    carries   carrying    carried   luggage,buckets,parcels
    tell     tells     telling     told      jokes,secrets,tales
    study    studies   studying    studied   medicine,law,physics
    send     sends     sending     sent      postcards,messages,letters
    bake     bakes     baking      baked     cakes,pies,bread
    fly      flies     flying      flew      kites,gliders,helicopters
    solve    solves    solving     solved    puzzles,equations,riddles
    steal    steals    stealing    stole     wallets,jewels,bicycles
    repair   repairs   repairing   repaired  engines,clocks,fences
    dig      digs      digging     dug       holes,trenches,tunnels
    count    counts    counting    counted   votes,calories,pennies
    feed     feeds     feeding     fed       pigeons,goldfish,ponies
    collect  collects  collecting  collected stamps,fossils,antiques
    sweep    sweeps    sweeping    swept     floors,chimneys,stairs
    dance    dances    dancing     danced    tango,salsa,waltzes
    swim     swims     swimming    swam      laps,backstroke,lengths
    knit     knits     knitting    knitted   sweaters,socks,scarves
    forget   forgets   forgetting  forgot    names,passwords,promises
    chop     chops     chopping    chopped   onions,firewood,carrots
    blow     blows     blowing     blew      bubbles,whistles,kisses
    measure  measures  measuring   measured  distances,angles,rainfall
    weave    weaves    weaving     wove      baskets,rugs,tapestries
    pour     pours     pouring     poured    wine,concrete,tea
    """,
    templates="""
    {person} would like to {verb} {object} {where}
    we will {verb} {object} and {object} tomorrow
    they can {verb} {object} but cannot {other_verb}
    every day the {job} {third} {object} {where}
    {person} usually {third} {object} and {object}
    nobody {third} {object} or {other_third} as often as {person} does
    right now the {job} is {participle} {object} {where}
    {person} enjoys {participle} {object} and {object}
    they keep {participle} {object} instead of {other_participle}
    yesterday the {job} {past} {object} {where}
    {person} {past} {object} and {object} years ago
    they once {past} {object} and then {other_past}
    """,
    categories={
        "gram5-present-participle": ("verb", "participle"),
        "gram7-past-tense": ("participle", "past"),
        "gram9-third-person": ("verb", "third"),
    },
)

ADJECTIVES = Topic(
    table="""
    adjective comparative superlative adverb   thing
    good      better      best        -        idea,advice,result
    quick     quicker     quickest    quickly  glance,reply,shortcut
    big       bigger      biggest     -        crowd,stadium,elephant
    slow      slower      slowest     slowly   snail,queue,tortoise
    strong    stronger    strongest   strongly rope,argument,wrestler
    old       older       oldest      -        ruin,oak,manuscript
    loud      louder      loudest     loudly   siren,drum,thunder
    bad       worse       worst       badly    mistake,luck,result
    happy     happier     happiest    happily  ending,smile,couple
    deep      deeper      deepest     deeply   ocean,well,sleep
    warm      warmer      warmest     warmly   blanket,welcome,coat
    small     smaller     smallest    -        atom,village,insect
    bright    brighter    brightest   brightly lamp,star,flame
    easy      easier      easiest     easily   exam,task,recipe
    cold      colder      coldest     coldly   winter,frost,stare
    quiet     quieter     quietest    quietly  library,whisper,village
    tall      taller      tallest     -        tower,giraffe,oak
    safe      safer       safest      safely   harbour,vault,route
    heavy     heavier     heaviest    heavily  load,anvil,elephant
    soft      softer      softest     softly   pillow,fur,whisper
    cheap     cheaper     cheapest    cheaply  fare,hostel,bargain
    wide      wider       widest      widely   avenue,gap,river
    sharp     sharper     sharpest    sharply  blade,needle,bend
    sweet     sweeter     sweetest    sweetly  honey,melody,dessert
    long      longer      longest     -        journey,river,queue
    calm      calmer      calmest     calmly   lagoon,voice,evening
    dark      darker      darkest     darkly   cave,night,cellar
    brave     braver      bravest     bravely  soldier,rescue,knight
    tight     tighter     tightest    tightly  knot,grip,collar
    rich      richer      richest     richly   banker,merchant,dessert
    smooth    smoother    smoothest   smoothly silk,marble,landing
    wise      wiser       wisest      wisely   judge,advice,proverb
    hot       hotter      hottest     hotly    oven,desert,flame
    angry     angrier     angriest    angrily  mob,protest,reply
    thin      thinner     thinnest    thinly   slice,thread,wafer
    neat      neater      neatest     neatly   handwriting,desk,lawn
    gentle    gentler     gentlest    gently   breeze,slope,voice
    fierce    fiercer     fiercest    fiercely storm,tiger,battle
    """,
    templates="""
    the {thing} seemed very {adjective} to {person} {when}
    {person} found the {thing} and the {thing} quite {adjective}
    it was rather {adjective} for that kind of {thing} and not too {other_adjective}
    this {thing} is much {comparative} than that {thing}
    {person} expected an even {comparative} {thing} {when}
    the {thing} became slightly {comparative} but no {other_comparative} than before
    it was the {superlative} {thing} that {person} had ever known
    the {job} chose the world's {superlative} {thing} {when}
    of all time that {thing} ranks {superlative} though not {other_superlative}
    {person} acted {adverb} when the talk turned to the {thing}
    remembering the {thing} and the {thing} the {job} behaved {adverb}
    the story of the {thing} was performed {adverb} and {other_adverb}
    """,
    categories={
        "gram1-adjective-to-adverb": ("adjective", "adverb"),
        "gram3-comparative": ("adjective", "comparative"),
        "gram4-superlative": ("adjective", "superlative"),
    },
)

OPPOSITES = Topic(
    table="""
    quality     opposite      subject
    possible    impossible    mission,escape,solution
    known       unknown       author,origin,species
    legal       illegal       contract,parking,gambling
    fair        unfair        referee,trial,wage
    likely      unlikely      outcome,winner,forecast
    honest      dishonest     witness,salesman,confession
    complete    incomplete    list,collection,manuscript
    visible     invisible     ink,comet,stain
    comfortable uncomfortable armchair,mattress,seat
    correct     incorrect     answer,spelling,address
    regular     irregular     heartbeat,rhythm,pattern
    healthy     unhealthy     diet,lifestyle,appetite
    direct      indirect      route,question,tax
    stable      unstable      isotope,economy,scaffold
    polite      impolite      guest,greeting,remark
    efficient   inefficient   boiler,method,motor
    loyal       disloyal      ally,servant,supporter
    pleasant    unpleasant    smell,surprise,evening
    accurate    inaccurate    estimate,forecast,compass
    patient     impatient     customer,tutor,guest
    relevant    irrelevant    detail,evidence,remark
    tidy        untidy        bedroom,drawer,desk
    """,
    templates="""
    {person} was glad that the {subject} proved perfectly {quality}
    fortunately the {subject} and the {subject} were {quality} {when}
    the {job} praised the {subject} as {quality} and {other_quality}
    {person} was sorry that the {subject} proved utterly {opposite}
    unfortunately the {subject} and the {subject} were {opposite} {when}
    the {job} dismissed the {subject} as {opposite} and {other_opposite}
    """,
    categories={"gram2-opposite": ("quality", "opposite")},
)

NOUNS = Topic(
    table="""
    singular plural    setting
    car      cars      garage,motorway,traffic
    child    children  nursery,playground,classroom
    house    houses    street,neighbourhood,village
    tree     trees     forest,orchard,park
    bird     birds     nest,sky,branch
    ship     ships     harbour,dock,ocean
    computer computers network,office,laboratory
    apple    apples    orchard,cider,bowl
    student  students  campus,lecture,classroom
    mouse    mice      trap,attic,cellar
    train    trains    platform,railway,tunnel
    bottle   bottles   cork,crate,cellar
    knife    knives    kitchen,drawer,workbench
    doctor   doctors   hospital,clinic,ward
    mountain mountains valley,glacier,summit
    box      boxes     warehouse,cardboard,attic
    cloud    clouds    sky,horizon,rain
    wolf     wolves    pack,tundra,den
    key      keys      lock,pocket,doormat
    chair    chairs    table,cushion,porch
    tooth    teeth     dentist,jaw,gum
    bee      bees      hive,honey,blossom
    church   churches  steeple,parish,graveyard
    banana   bananas   plantation,peel,bowl
    planet   planets   telescope,orbit,star
    shelf    shelves   bookcase,pantry,library
    violin   violins   orchestra,concert,bow
    factory  factories smoke,assembly,warehouse
    candle   candles   wax,altar,flame
    monkey   monkeys   jungle,zoo,vine
    potato   potatoes  sack,soil,pantry
    ox       oxen      plough,yoke,cart
    pencil   pencils   eraser,notebook,desk
    cactus   cacti     desert,sand,greenhouse
    """,
    templates="""
    {person} noticed a single {singular} near the {setting} {when}
    there is one {singular} between the {setting} and the {setting}
    each {singular} and every {other_singular} by the {setting} has a story
    {person} noticed several {plural} near the {setting} {when}
    there are many {plural} between the {setting} and the {setting}
    these {plural} and those {other_plural} by the {setting} have a story
    """,
    categories={"gram8-plural": ("singular", "plural")},
)
