// The adventure language. Carl.g4 explains the conventions.
grammar Adventure;
options { superClass = ParserBase; }
import SlashComments, Common;

file : (verbs | variable | constant | item | room | startRoom | exitVerb | script | goal | statement | ';')* EOF ;
lone : expression EOF ;

verbs : 'verbs' name (',' name)* ;
variable : 'var' name '=' expression ;
constant : 'const' name '=' expression ;
item : 'item' name STRING? ;
startRoom : 'start' name ;
exitVerb : 'exits' name ;
goal : 'ending' name 'final'? 'when' expression
     | 'never' name 'when' expression ;

room : 'room' name STRING? '{' (polygon | thing | ';')* '}' ;
polygon : ('walkable' | 'hole') position+ | 'walkable' name position+ 'hidden'? ;
thing : ('player' | 'character' | 'object' | 'exit') name property* ;
property : STRING | 'at' position | 'walkspot' position | 'speed' number | 'hidden'
         | 'to' name position? | 'carries' name (',' name)* ;
position : '(' number ',' number ')' ;
number : '-'? (INT | REAL) ;

script : 'script' name parameters? ('on' trigger (',' trigger)*)? block ;
parameters : '(' (parameter (',' parameter)*)? ')' ;
parameter : name ':' type ;
type : name ;
trigger : ('event' STRING (STRING STRING?)? | 'timer' number 'repeat'? | 'start' | ('enter' | 'leave') name | '*'
          | sentence) guard? ;
sentence : name (noun ('alone' | noun 'alone'?)?)? ;
noun : thingName | '*' ;
thingName : name ('.' name)? ;
guard : 'if' '(' expression ')' ;

block : '{' (statement | ';')* '}' ;
statement : ifStatement | plainStatement ;
plainStatement : block | jump | variable | whileStatement | forStatement | controller | callStatement | speech
               | assignment ;
ifStatement : branch (';'? 'else' 'do'? branch)* (';'? 'else' 'do'? plainStatement)? ;
branch : 'if' '(' expression ')' 'do'? statement ;
jump : 'break' | 'return' ;
// It takes all that a call would, since `while` is a name too.
whileStatement : 'while' arguments ('do'? statement)? ;
forStatement : each 'do'? statement ;
each : 'for' '(' name 'in' expression ')' ;
// Seq, All, Choose and the rest are names, since they are taken in any letter case.
controller : name (choices | block) ;
choices : '{' (option ';'*)+ (otherwise ';'*)? '}' ;
option : 'option' expression each? ('once' guard? | guard 'once'?)? ('do' statement | block) ;
otherwise : 'otherwise' 'do'? statement ;
callStatement : name arguments ;
speech : thingName ':' expression ;
assignment : designator ('=' | '+=' | '-=') expression ;
designator : name (member | index)* ;

expression : operand (('or' | 'and' | '=' | '==' | '<>' | '!=' | '<' | '<=' | '>' | '>=' | '+' | '-' | '*' | '/') operand)* ;
operand : ('not' | '-')* (INT | REAL | STRING | 'true' | 'false' | (name arguments? | SPAWNED | group | array | dictionary) (member arguments? | index)*) ;
group : '(' expression (',' expression)? ')' ;
array : '[' (expression (',' expression)*)? ']' ;
dictionary : '{' (expression ':' expression (',' expression ':' expression)*)? '}' ;
arguments : '(' (expression (',' expression)*)? ')' ;
member : '.' (name | 'if' | 'else' | 'do') ;
index : '[' expression ']' ;

name : NAME | 'verbs' | 'var' | 'item' | 'start' | 'ending' | 'final' | 'never' | 'when' | 'room' | 'walkable' | 'hole'
     | 'player' | 'character' | 'object' | 'at' | 'walkspot' | 'speed' | 'hidden' | 'script' | 'on' | 'event' | 'timer'
     | 'repeat' | 'enter' | 'leave' | 'alone' | 'break' | 'return' | 'option' | 'once' | 'otherwise' | 'const' | 'while'
     | 'for' | 'in' | 'exit' | 'exits' | 'to' | 'carries' ;

// A spawned entity, such as Ant#2, in a play file or the debugger.
SPAWNED : NAME '#' INT ;
