"""Function words by language: articles, pronouns, prepositions, conjunctions and auxiliaries.

A word that also names things in some field ("interest", "least", "past", "état") is left out.
"""

from functools import cache

_WORDS = {
    "en": """a about above across after against al all along already also although am amid among
        amongst an and another any anyone anything are aren't around as at be because been
        before behind being below beneath beside besides between beyond both but by can can't
        cannot cf could couldn't despite did didn't do does doesn't doing don't down during each
        eg either else et etc even ever every everyone everything for from furthermore had has
        hasn't have haven't having he hence her here hereby herein hers herself him himself his
        how however i i'd i'll i'm i've ie if in indeed inside instead into is isn't it it's its
        itself just let's many may me might more moreover most much must my myself namely
        neither never nevertheless no none nonetheless nor not nothing now of off often on once
        only onto or other others otherwise ought our ours ourselves out over own per quite
        rather same several shall she should since so some someone something such than that
        that's the their theirs them themselves then there there's thereby therefore therein
        thereof these they they're this those though through throughout thus till to too toward
        towards under unless unlike until unto up upon us versus very via vs was wasn't we we'll
        we're we've were weren't what what's whatever when whenever where whereas whereby
        wherein wherever whether which while whilst who whom whose why will with within without
        won't would wouldn't yet you you're you've your yours""",
    "fr": """à afin ai ainsi alors après au aucun aucune auprès aussi autre autres aux avaient
        avait avant avec avoir avons ayant c' ça car ce ceci cela celle celles celui cependant
        ces cet cette ceux chaque chez ci comme comment contre d' dans de depuis des dès doit
        doivent donc dont du elle elles en encore enfin ensuite entre est et étaient était étant
        été être eux ici il ils j' je jusqu' l' la là laquelle le lequel les lesquelles lesquels
        leur leurs lors lorsqu' lorsque lui m' ma mais me même mêmes mes moins mon n' ne ni non
        nos notamment notre nous on ont ou où par parce parmi pas pendant peu peut peuvent plus
        plusieurs pour pourquoi puis puisque qu' quand que quel quelle quelles quelques quels
        qui quoi s' sa sans se selon sera seront ses si soit sommes son sont sous sur tandis
        tant tel telle telles tels tous tout toute toutefois toutes très trop un une vers via
        vos votre vous y a""",
    "de": """aber alle allem allen aller alles als also am an andere anderen auch auf aus bei
        beide beiden beim bereits bis bzw da dabei dadurch daher damit dann daran darauf darin
        darüber das dass daß dazu dem den denen denn der deren des dessen die dies diese diesem
        diesen dieser dieses doch dort durch ein eine einem einen einer eines einige er es etwa
        für gegen gegenüber haben hat hatte hatten hier hinter ich ihm ihn ihnen ihr ihre ihrem
        ihren ihrer ihres im in indem innerhalb ins ist jede jedem jeden jeder jedes jedoch kann
        kein keine können konnte konnten man mehr mit muss müssen nach neben nicht noch nun nur
        ob oder ohne schon sehr sei sein seine seinem seinen seiner seines seit selbst sich sie
        sind so solche soll sollen sollte sondern sowie sowohl über um und uns unser unsere
        unter vom von vor während war waren was weil welche welchen welcher welches wenn wer
        werden wie wieder wir wird wo worden wurde wurden zu zum zur zwar zwischen""",
    "es": """a además al algo algunas algunos ambos ante antes aquí así aún aunque cada como
        cómo con contra cual cuál cuales cuando cuya cuyo de del desde después donde durante e
        el él ella ellas ello ellos en entre es esa esas ese eso esos esta está están estas este
        esto estos fue fueron ha había hacia han hasta hay hemos la las le les lo los más me
        mediante menos mi mientras misma mismo muy ni no nos nuestra nuestras nuestro nuestros o
        otra otras otro otros para pero por porque puede pueden pues que qué quien se sea según
        ser será si sí sido siendo sin sino sobre solo sólo son su sus tal también tan tanto
        toda todas todo todos tras u un una unas uno unos y ya yo""",
    "it": """a abbiamo ad agli ai al alcune alcuni all' alla alle allo altra altre altri altro
        anche ancora attraverso che chi ci ciò come con contro così cui d' da dagli dai dal
        dall' dalla dalle dallo degli dei del dell' della delle dello di dopo dove durante e è
        ed essa esse essere essi esso fra già gli ha hanno i il in infine inoltre io l' la le lo
        loro ma mentre molto ne né negli nei nel nell' nella nelle nello noi non nostra nostro o
        ogni oltre per perché però più poi possono presso può qual quale quali quando quanto
        quella quelle quelli quello quest' questa queste questi questo quindi se senza si sia
        sono sotto su sua sue sugli sui sul sull' sulla sulle sullo suo suoi tale tali tra tutte
        tutti tutto un un' una uno viene vengono""",
    "pt": """a à ainda além algumas alguns ao aos apenas após aquele as às assim até através
        cada com como contra cuja cujo da das de dela dele depois desde dessa desse desta deste
        do dos durante e é ela elas ele eles em enquanto entre essa essas esse esses esta está
        estão estas este estes eu foi foram há isso isto já lhe mais mas menos mesma mesmo muito
        na não nas nem nessa nesse nesta neste no nos nós nossa nosso num numa o onde os ou
        outra outras outro outros para pela pelas pelo pelos pode podem pois por porém porque
        quais qual quando quanto que quem são se seja sem sendo ser será seu seus sido só sob
        sobre sua suas tal também tanto tem têm ter toda todas todo todos um uma umas uns""",
    "nl": """aan al alle als andere bij binnen daar daarbij daarom dan dat de deze die dit door
        dus echter een elk en er geen had hadden hebben heeft hem het hier hij hoe hun ik in is
        je kan kunnen maar me meer men met mijn moet moeten na naar niet nog nu of om omdat
        onder ons onze ook op over sinds te tegen ten ter tijdens toch toen tot tussen uit van
        veel voor waar waarbij waarin waren was wat we wel welke werd werden wie wij worden
        wordt zal ze zeer zich zij zijn zo zoals zonder zou zullen""",
    "sv": """alla andra att av blev bli blir både de dem den denna deras dess dessa det detta
        där då efter eller en ett från för genom ha hade han hans har hon hos hur här i inom
        inte jag kan man med mellan men mer mot mycket när och också om oss på samt sedan sig
        sin sina sitt ska skulle som så till under upp ur ut utan vad var vara varit vi vid
        vilka vilken vilket än är även över""",
    "da": """af alle andre at blandt blev blevet blive bliver både da de dem den denne der deres
        det dette disse efter eller en end er et for fra gennem han hans har havde have hos hun
        hvad hvilke hvis hvor hvordan i ikke jeg kan kun kunne man med meget mellem men mere mod
        når og også om op os over på samt sig sin skal som så til ud uden under var ved vi vil
        være været""",
    "no": """alle andre at av blant ble bli blir blitt både da de dem den denne der deres det
        dette disse eller en enn er et etter for fra gjennom ha hadde han hans har hos hun hva
        hvilke hvis hvor hvordan i ikke jeg kan kunne man med mellom men mer mot mye når og også
        om opp oss over på samt seg sin skal som så til under ut uten var ved vi vil være vært
        å""",
    "fi": """ei eivät eli ennen että he hän ja jo joiden joissa joita joka jolla jonka jos jossa
        jota jotka jälkeen kaikki kanssa koska kuin kuitenkin kun me miten mikä mitä mukaan
        mutta myös ne niiden niin niitä nämä näiden ole oli olivat olla ollut on ovat se sekä
        sen siitä sitä tai tämä tämän tässä tätä vaan vai vaikka vain vielä voi voidaan""",
    "pl": """a aby ale ani bardzo bez będzie by być był była było były co czy dla do gdy gdzie
        go i ich im iż ja jak jako je jednak jego jej jest jeśli już która które którego której
        który których którym lub ma między może można na nad nie niż o od on ona oni oraz po pod
        podczas przed przez przy również są się ta tak także te tego tej ten też to tych tylko
        tym u w we według więc wobec wśród z za ze został została zostały że""",
    "cs": """a aby ale ani bez bude by byl byla byli bylo byly být co či do i jak jako je jeho
        jejich její jen ještě již jsem jsme jsou k kde kdy když ke která které který kterých
        mezi na nad ne nebo než není o od po pod podle pouze pro proto před přes při s se si své
        tak také tato tedy ten tento této tím to toho tohoto tom tomto toto tyto u v ve však z
        za ze že""",
    "ro": """a acest această aceste acestea acestor acestui ai al ale am ar asupra au avea ca că
        care către ce cea cel cele celor cu cum dacă dar de despre din dintre doar după ea ei el
        este fără fi fie fiind fost iar în între la le lor lui mai nu o ori până pe pentru poate
        pot prin sa să sale sau său se și şi sub sunt un unei unor unui va""",
    "hu": """a ahol alapján alatt amely amelyek ami azonban az azok azt által be csak de egy el
        és ez ezek ezen ezt fel ha hanem hogy illetve is így kell ki között lehet már meg még
        mely mellett mert mind minden mint nem pedig sem során szerint után úgy vagy valamint
        van vannak volt""",
    "tr": """ama ancak arasında aynı bazı ben bile bir biz bu bunun bunlar çok çünkü da daha de
        değil diğer en fakat gibi göre hem her için ile ise kadar karşı ki mi mı nasıl ne o olan
        olarak olduğu olmak olup onun sonra şu tarafından tüm üzere üzerine ve veya ya""",
    "id": """ada adalah agar akan antara atas atau bagi bahwa belum beberapa dalam dan dapat
        dari dengan di hanya ia ini itu jika juga kami karena ke kepada kita lain lebih maka
        melalui mereka namun oleh pada para saja sangat sebagai sebuah secara sedangkan sehingga
        serta setiap suatu sudah tanpa telah tentang terhadap tersebut tetapi tidak untuk yaitu
        yang""",
    "ru": """а без более будет бы был была были было быть в вместе во вот все всех вы где да
        даже для до его ее её если есть еще ещё же за здесь и из или им их к как ко когда
        которая которого которое которой котором которые который которых ли либо лишь между
        менее может можно мы на над наиболее не него нет ни них но о об однако около он она они
        оно от очень перед по под после при про против с свою своей своих себя со среди так
        также таким таких там те тем то того тоже только том у уже чем через что чтобы эта эти
        этих это этого этой этом этот я""",
    "uk": """а або але без би більш був була були було бути в вже від він вона вони все всіх де
        для до є з за и із і її їх його й коли лише ми між може можна на над не ні однак перед
        під після по при про серед та так також те ти то того тому у це цей ці цих цього цієї
        цьому ця через чи що щоб щодо я як яка яке який які яких""",
    "el": """αλλά αν από αυτά αυτές αυτή αυτό αυτών για δε δεν ενός ενώ ένα ένας επί επίσης
        είναι έχει έχουν η ή ήταν θα και καθώς κατά με μετά μεταξύ μια μιας μία να ο οι οποία
        οποίες οποίο όμως όπως ότι που προς σε στα στη στην στις στο στον στους τα τη την της
        τις το τον του τους των χωρίς ως""",
    "ar": """أن أو أي إذا إلى إن التي الذي الذين بعد بعض بين تلك ثم حتى حول حيث خلال ذلك على عن
        عند غير في فيه فيها قبل قد كان كانت كل كما لا لدى لكن لم له لها ما مع من منذ هذا هذه هو
        هي و وفي وقد ومن""",
    "hi": """और इन इस इसके उन उनके उस उसके एक एवं कर का कि किया की के को गया जो तक तथा तो था थी
        थे द्वारा नहीं ने पर भी में यह या ये लिए वह वे साथ से ही है हैं हो""",
}
LANGUAGES = tuple(_WORDS)


@cache
def function_words(language: str) -> frozenset[str]:
    """The function words of a language, by ISO 639-1 code, in lower case; none if it is unknown.

    A word that elides before a vowel keeps its apostrophe, as in `l'`.
    """
    return frozenset(_WORDS.get(language, "").split())
