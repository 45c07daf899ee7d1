"""Facts about the world, behind the demo's semantic analogies."""

from w2vlab.datasets.demo.topic import Topic

# A language is listed where its name differs from the nationality.
COUNTRIES = Topic(
    table="""
    country     capital     nationality currency language   continent sight
    france      paris       french      euro     -          europe    the_seine,the_loire,the_louvre
    japan       tokyo       japanese    yen      -          asia      fuji,hokkaido,kyushu
    germany     berlin      german      -        -          europe    the_rhine,the_spree
    china       beijing     chinese     yuan     mandarin   asia      the_yangtze,the_gobi,hainan
    britain     london      british     pound    english    europe    the_thames,the_cotswolds
    italy       rome        italian     -        -          europe    the_tiber,the_colosseum
    india       delhi       indian      rupee    hindi      asia      the_ganges,the_deccan,kerala
    russia      moscow      russian     ruble    -          europe    the_volga,the_kremlin,baikal
    spain       madrid      spanish     -        -          europe    the_ebro,the_prado
    brazil      brasilia    brazilian   real     portuguese america   the_amazon,the_pantanal
    egypt       cairo       egyptian    -        arabic     africa    the_nile,the_sphinx,luxor
    canada      ottawa      canadian    dollar   -          america   the_yukon,banff,niagara
    greece      athens      greek       -        -          europe    the_acropolis,crete,olympus
    australia   canberra    australian  -        english    oceania   uluru,tasmania,kakadu
    turkey      ankara      turkish     lira     -          asia      the_bosporus,cappadocia
    poland      warsaw      polish      zloty    -          europe    the_vistula,masuria,wawel
    iran        tehran      iranian     rial     persian    asia      the_zagros,persepolis,isfahan
    sweden      stockholm   swedish     krona    -          europe    gotland,lapland,uppsala
    argentina   -           argentine   peso     spanish    america   the_pampas,patagonia,aconcagua
    austria     vienna      austrian    -        german     europe    the_danube,tyrol,salzburg
    kenya       nairobi     kenyan      shilling swahili    africa    mombasa,turkana,amboseli
    thailand    bangkok     thai        baht     -          asia      phuket,ayutthaya,the_mekong
    norway      oslo        norwegian   -        -          europe    the_fjords,lofoten,bergen
    pakistan    islamabad   pakistani   -        urdu       asia      the_indus,the_karakoram,lahore
    switzerland bern        swiss       franc    romansh    europe    the_matterhorn,the_alps
    portugal    lisbon      portuguese  -        -          europe    the_tagus,the_algarve,madeira
    vietnam     hanoi       vietnamese  dong     -          asia      the_mekong,halong,sapa
    peru        lima        peruvian    sol      quechua    america   the_andes,cusco,titicaca
    hungary     budapest    hungarian   forint   -          europe    the_danube,balaton,tokaj
    nigeria     abuja       nigerian    naira    hausa      africa    lagos,the_benue,kano
    denmark     copenhagen  danish      krone    -          europe    jutland,funen,tivoli
    ukraine     kyiv        ukrainian   hryvnia  -          europe    the_dnipro,the_carpathians
    ireland     dublin      irish       -        -          europe    the_shannon,the_liffey
    ethiopia    -           ethiopian   birr     amharic    africa    lalibela,axum,the_danakil
    iraq        baghdad     iraqi       dinar    kurdish    asia      the_tigris,the_euphrates
    cuba        havana      cuban       -        spanish    america   varadero,the_malecon,vinales
    philippines manila      filipino    -        tagalog    asia      luzon,palawan,cebu
    finland     helsinki    finnish     -        -          europe    saimaa,lapland,turku
    morocco     rabat       moroccan    dirham   tamazight  africa    the_atlas,the_sahara,marrakesh
    belgium     brussels    belgian     -        dutch      europe    the_ardennes,bruges,the_meuse
    bangladesh  dhaka       bangladeshi taka     bengali    asia      the_padma,the_sundarbans
    chile       santiago    chilean     -        -          america   the_atacama,the_andes
    romania     bucharest   romanian    leu      -          europe    transylvania,the_carpathians
    afghanistan kabul       afghan      afghani  pashto     asia      bamyan,helmand,herat
    ghana       accra       ghanaian    cedi     twi        africa    the_volta,kumasi,elmina
    czechia     prague      czech       koruna   -          europe    the_vltava,bohemia,moravia
    cambodia    -           cambodian   riel     khmer      asia      angkor,the_mekong,kampot
    colombia    bogota      colombian   -        -          america   the_magdalena,cartagena
    senegal     dakar       senegalese  -        wolof      africa    goree,casamance,the_sahel
    nepal       kathmandu   nepalese    -        nepali     asia      everest,annapurna,pokhara
    serbia      belgrade    serbian     -        -          europe    the_sava,the_danube,vojvodina
    angola      luanda      angolan     kwanza   umbundu    africa    the_cuanza,benguela,kalandula
    iceland     reykjavik   icelandic   -        -          europe    geysir,gullfoss,hekla
    mongolia    ulaanbaatar mongolian   tugrik   -          asia      the_gobi,the_altai,the_orkhon
    croatia     zagreb      croatian    -        -          europe    dalmatia,istria,the_sava
    uganda      kampala     ugandan     -        luganda    africa    the_nile,bwindi,the_rwenzori
    armenia     yerevan     armenian    dram     -          asia      sevan,garni,tatev
    ecuador     quito       ecuadorian  -        -          america   the_galapagos,cotopaxi
    zambia      lusaka      zambian     kwacha   bemba      africa    the_zambezi,the_luangwa
    albania     tirana      albanian    lek      -          europe    berat,butrint,the_drin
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
    texas         houston      the_astros,rodeos,bayous
    illinois      chicago      the_cubs,skyscrapers,prairies
    florida       miami        the_marlins,the_everglades,beaches
    massachusetts boston       the_celtics,harvard,chowder
    california    sacramento   redwoods,almonds,the_sierras
    washington    seattle      the_mariners,rainier,ferries
    michigan      detroit      the_pistons,motown,lakes
    colorado      denver       the_broncos,the_rockies,skiing
    pennsylvania  philadelphia the_phillies,cheesesteaks,quakers
    arizona       phoenix      the_diamondbacks,saguaros,canyons
    georgia       atlanta      the_braves,peaches,pecans
    tennessee     nashville    the_titans,the_opry,whiskey
    ohio          cleveland    the_cavaliers,buckeyes,lakes
    oregon        portland     the_blazers,the_willamette,roses
    maryland      baltimore    the_orioles,the_chesapeake,crabs
    minnesota     minneapolis  the_vikings,loons,lakes
    wisconsin     milwaukee    the_brewers,cheese,bratwurst
    hawaii        honolulu     waikiki,surfing,beaches
    kentucky      louisville   the_derby,bourbon,bluegrass
    alaska        anchorage    the_iditarod,glaciers,salmon
    nevada        reno         casinos,tahoe,the_sierras
    nebraska      omaha        the_cornhuskers,steaks,prairies
    idaho         boise        potatoes,the_sawtooths,rafting
    kansas        wichita      sunflowers,wheat,prairies
    """,
    templates="""
    {city} is a city in the state of {state}
    {person} took a taxi through downtown {city} and talked about {mark}
    the mayor of {city} spoke {when} about {mark} and {mark}
    {person} flew from {other_city} airport to {city} airport {when}
    the governor of {state} spoke {when} about {mark} and {mark}
    in every county of rural {state} people are proud of {mark}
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
