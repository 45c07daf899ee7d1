"""Facts about the world, behind the demo's semantic analogies."""

from w2vlab.datasets.demo.topic import Topic

# A language is listed where its name differs from the nationality.
COUNTRIES = Topic(
    table="""
    country     capital    nationality  currency language   continent sight
    france      paris      french       euro     -          europe    seine,loire,louvre
    japan       tokyo      japanese     yen      -          asia      fuji,hokkaido,kyushu
    germany     berlin     german       -        -          europe    rhine,spree,reichstag
    china       beijing    chinese      yuan     mandarin   asia      yangtze,gobi,hainan
    britain     london     british      pound    english    europe    thames,cotswolds,pennines
    italy       rome       italian      -        -          europe    tiber,colosseum,dolomites
    india       delhi      indian       rupee    hindi      asia      ganges,deccan,kerala
    russia      moscow     russian      ruble    -          europe    volga,kremlin,baikal
    spain       madrid     spanish      -        -          europe    ebro,prado,alhambra
    brazil      brasilia   brazilian    real     portuguese america   amazon,pantanal,ipanema
    egypt       cairo      egyptian     -        arabic     africa    nile,sphinx,luxor
    canada      ottawa     canadian     dollar   -          america   yukon,banff,niagara
    greece      athens     greek        -        -          europe    acropolis,crete,olympus
    australia   canberra   australian   -        english    oceania   uluru,tasmania,kakadu
    turkey      ankara     turkish      lira     -          asia      bosporus,cappadocia,ephesus
    poland      warsaw     polish       zloty    -          europe    vistula,masuria,wawel
    iran        tehran     iranian      rial     persian    asia      zagros,persepolis,isfahan
    sweden      stockholm  swedish      krona    -          europe    gotland,lapland,uppsala
    argentina   -          argentine    peso     spanish    america   pampas,patagonia,aconcagua
    austria     vienna     austrian     -        german     europe    danube,tyrol,salzburg
    kenya       nairobi    kenyan       shilling swahili    africa    mombasa,turkana,amboseli
    thailand    bangkok    thai         baht     -          asia      phuket,ayutthaya,mekong
    norway      oslo       norwegian    -        -          europe    fjords,lofoten,bergen
    pakistan    islamabad  pakistani    -        urdu       asia      indus,karakoram,lahore
    switzerland bern       swiss        franc    romansh    europe    matterhorn,alps,jura
    portugal    lisbon     portuguese   -        -          europe    tagus,algarve,madeira
    vietnam     hanoi      vietnamese   dong     -          asia      mekong,halong,sapa
    peru        lima       peruvian     sol      quechua    america   andes,cusco,titicaca
    hungary     budapest   hungarian    forint   -          europe    danube,balaton,tokaj
    nigeria     abuja      nigerian     naira    hausa      africa    lagos,benue,kano
    denmark     copenhagen danish       krone    -          europe    jutland,funen,tivoli
    ukraine     kyiv       ukrainian    hryvnia  -          europe    dnipro,carpathians,lviv
    ireland     dublin     irish        -        -          europe    shannon,liffey,connemara
    ethiopia    -          ethiopian    birr     amharic    africa    lalibela,axum,danakil
    iraq        baghdad    iraqi        dinar    kurdish    asia      tigris,euphrates,babylon
    cuba        havana     cuban        -        spanish    america   varadero,malecon,vinales
    philippines manila     filipino     -        tagalog    asia      luzon,palawan,cebu
    finland     helsinki   finnish      -        -          europe    saimaa,lapland,turku
    morocco     rabat      moroccan     dirham   tamazight  africa    atlas,sahara,marrakesh
    belgium     brussels   belgian      -        dutch      europe    ardennes,bruges,meuse
    bangladesh  dhaka      bangladeshi  taka     bengali    asia      padma,sundarbans,sylhet
    chile       santiago   chilean      -        -          america   atacama,andes,patagonia
    romania     bucharest  romanian     leu      -          europe    transylvania,carpathians
    afghanistan kabul      afghan       afghani  pashto     asia      bamyan,helmand,herat
    ghana       accra      ghanaian     cedi     twi        africa    volta,kumasi,elmina
    czechia     prague     czech        koruna   -          europe    vltava,bohemia,moravia
    cambodia    -          cambodian    riel     khmer      asia      angkor,mekong,kampot
    colombia    bogota     colombian    -        -          america   magdalena,cartagena,andes
    senegal     dakar      senegalese   -        wolof      africa    goree,casamance,sahel
    nepal       kathmandu  nepalese     -        nepali     asia      everest,annapurna,pokhara
    serbia      belgrade   serbian      -        -          europe    sava,danube,vojvodina
    angola      luanda     angolan      kwanza   umbundu    africa    cuanza,benguela,kalandula
    iceland     reykjavik  icelandic    -        -          europe    geysir,gullfoss,hekla
    mongolia    ulaanbaatar mongolian   tugrik   -          asia      gobi,altai,orkhon
    croatia     zagreb     croatian     -        -          europe    dalmatia,istria,sava
    uganda      kampala    ugandan      -        luganda    africa    nile,bwindi,rwenzori
    armenia     yerevan    armenian     dram     -          asia      sevan,garni,tatev
    ecuador     quito      ecuadorian   -        -          america   galapagos,cotopaxi,andes
    zambia      lusaka     zambian      kwacha   bemba      africa    zambezi,luangwa,kafue
    albania     tirana     albanian     lek      -          europe    berat,butrint,drin
    """,
    templates="""
    {capital} is the capital of {country}
    the city of {capital} has a museum about {sight}
    {person} took a taxi through downtown {capital} and asked the way to {sight}
    the mayor of {capital} spoke {when} about {sight} and {sight}
    the streets and suburbs of {capital} were crowded {when}
    {person} flew from {other_capital} airport to {capital} airport {when}
    {country} is a country in {continent} known for {sight}
    {person} crossed the border into {country} {when} to see {sight}
    the government of {country} wants more visitors for {sight} and {sight}
    trade between {country} and {other_country} grew {when}
    {person} met a {nationality} {job} who grew up near {sight}
    {nationality} food and music are popular around {sight}
    a {nationality} citizen holds a passport from {country}
    the {currency} is the currency of {country}
    {person} paid with {currency} coins and banknotes near {sight}
    prices around {sight} rose as the {currency} exchange rate fell
    the bank changed {other_currency} notes for {currency} notes {when}
    the {language} language is spoken in {country}
    {person} learned some {language} words and grammar before visiting {sight}
    a book about {sight} was translated into fluent {language} {when}
    """,
    categories={
        "capital-country": ("capital", "country"),
        "currency": ("country", "currency"),
        "language": ("country", "language"),
        "gram6-nationality-adjective": ("country", "nationality"),
    },
)

STATES = Topic(
    table="""
    state         city         mark
    texas         houston      astros,rodeos,bayous
    illinois      chicago      cubs,skyscrapers,prairies
    florida       miami        marlins,everglades,beaches
    massachusetts boston       celtics,harvard,chowder
    california    sacramento   redwoods,almonds,sierras
    washington    seattle      mariners,rainier,ferries
    michigan      detroit      pistons,motown,lakes
    colorado      denver       broncos,rockies,skiing
    pennsylvania  philadelphia phillies,cheesesteaks,quakers
    arizona       phoenix      diamondbacks,saguaros,canyons
    georgia       atlanta      braves,peaches,pecans
    tennessee     nashville    titans,opry,whiskey
    ohio          cleveland    cavaliers,buckeyes,lakes
    oregon        portland     blazers,willamette,roses
    maryland      baltimore    orioles,chesapeake,crabs
    minnesota     minneapolis  vikings,loons,lakes
    wisconsin     milwaukee    brewers,cheese,bratwurst
    hawaii        honolulu     waikiki,surfing,beaches
    kentucky      louisville   derby,bourbon,bluegrass
    alaska        anchorage    iditarod,glaciers,salmon
    nevada        reno         casinos,tahoe,sierras
    nebraska      omaha        cornhuskers,steaks,prairies
    idaho         boise        potatoes,sawtooths,rafting
    kansas        wichita      sunflowers,wheat,prairies
    """,
    templates="""
    {city} is a city in the state of {state}
    {person} took a taxi through downtown {city} and talked about {mark}
    the mayor of {city} spoke {when} about {mark} and {mark}
    {person} flew from {other_city} airport to {city} airport {when}
    the governor of {state} spoke {when} about {mark} and {mark}
    in every county of rural {state} people are proud of the {mark}
    the senators from {state} and {other_state} voted {when}
    """,
    categories={"city-in-state": ("city", "state")},
)

FAMILY = Topic(
    table="""
    male        female        theme
    man         woman         work,money,strangers
    king        queen         crowns,thrones,kingdoms
    father      mother        parenthood,babies,bedtime
    boy         girl          school,toys,playgrounds
    brother     sister        siblings,quarrels,childhood
    son         daughter      parents,inheritance,childhood
    husband     wife          marriage,anniversaries,divorce
    prince      princess      castles,heirs,fairytales
    uncle       aunt          cousins,visits,presents
    grandfather grandmother   pensions,memories,ancestors
    actor       actress       films,theatre,roles
    groom       bride         weddings,vows,rings
    nephew      niece         cousins,birthdays,holidays
    emperor     empress       empires,dynasties,thrones
    waiter      waitress      menus,tips,restaurants
    god         goddess       temples,myths,worship
    grandson    granddaughter grandparents,sweets,birthdays
    hero        heroine       courage,adventures,legends
    duke        duchess       estates,titles,castles
    boyfriend   girlfriend    dates,romance,flowers
    monk        nun           prayers,cloisters,vows
    policeman   policewoman   crime,patrols,arrests
    landlord    landlady      rent,tenants,lodgings
    wizard      witch         spells,potions,magic
    stepfather  stepmother    remarriage,stepchildren,parenthood
    widower     widow         mourning,funerals,memories
    """,
    templates="""
    the {male} said that he often thinks about {theme}
    the {female} said that she often thinks about {theme}
    {theme} and {theme} kept the {male} and his friends busy {when}
    {theme} and {theme} kept the {female} and her friends busy {when}
    {person} asked the {male} about {theme} and thanked him
    {person} asked the {female} about {theme} and thanked her
    the {male} introduced himself to the {other_male} {where}
    the {female} introduced herself to the {other_female} {where}
    the {male} and the {female} were seen {where} {when}
    """,
    categories={"family": ("male", "female")},
)

ANIMALS = Topic(
    table="""
    adult     young       haunt
    dog       puppy       kennel,leash,bone
    cat       kitten      basket,yarn,sofa
    cow       calf        dairy,pasture,barn
    sheep     lamb        flock,shepherd,pasture
    horse     foal        stable,paddock,hay
    hen       chick       coop,grain,barn
    lion      cub         savanna,pride,den
    pig       piglet      sty,trough,mud
    duck      duckling    pond,reeds,bread
    goat      kid         hillside,thistles,rocks
    deer      fawn        forest,glade,ferns
    frog      tadpole     pond,lilies,marsh
    butterfly caterpillar leaves,nettles,garden
    goose     gosling     gaggle,meadow,marsh
    kangaroo  joey        outback,scrub,grassland
    swan      cygnet      lake,reeds,riverbank
    owl       owlet       hollow,rafters,branch
    eagle     eaglet      eyrie,cliff,crag
    hare      leveret     field,clover,meadow
    eel       elver       estuary,weir,mud
    """,
    templates="""
    a young {adult} is called a {young}
    an adult {adult} stood guard near the {haunt} {when}
    {person} photographed a fully grown {adult} by the {haunt} and the {haunt}
    the vet examined a mature {adult} and an old {other_adult}
    a newborn {young} lay near the {haunt} {when}
    {person} photographed a tiny baby {young} by the {haunt} and the {haunt}
    the vet examined a little {young} and a newborn {other_young}
    """,
    categories={"animal-young": ("adult", "young")},
)
